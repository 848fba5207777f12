package api

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// The lists are those of the Developer Guide's page "Supported AWS SDK service integrations".
func TestTheActionsThatStepFunctionsLeavesOutAreNotFound(t *testing.T) {
	for line := range strings.Lines(`applicationdiscovery describeExportConfigurations exportConfigurations
		apigatewaymanagementapi postToConnection
		bedrockagentruntime invokeAgent invokeFlow invokeInlineAgent optimizePrompt retrieveAndGenerateStream
		bedrockruntime invokeModelWithResponseStream converseStream
		cloudwatchlogs startLiveTail getLogObject
		codedeploy batchGetDeploymentInstances getDeploymentInstance listDeploymentInstances skipWaitTimeForInstanceTermination
		comprehendmedical detectEntities
		dataexchange sendApiAsset
		directconnect allocateConnectionOnInterconnect describeConnectionLoa describeConnectionsOnInterconnect describeInterconnectLoa
		efs createTags
		emr describeJobFlows
		iot attachPrincipalPolicy detachPrincipalPolicy listPolicyPrincipals listPrincipalPolicies
		iotsitewise invokeAssistant
		kinesis subscribeToShard
		lambda invokeAsync invokeWithResponseStream
		lexruntimev2 startConversation
		mediapackage rotateChannelCredentials
		qbusiness chat
		rdsdata executeSql
		s3 selectObjectContent GetObject
		sagemakerruntime invokeEndpointWithResponseStream
		shield deleteSubscription
		sts assumeRole assumeRoleWithSAML assumeRoleWithWebIdentity
		unheardof doThing`) {
		words := strings.Fields(line)
		for _, action := range words[1:] {
			if service := SDKPrefix + words[0]; Find(service, action) != nil || slices.Contains(Actions(service), action) {
				t.Errorf("%s:%s is offered", service, action)
			}
		}
	}
}

func TestWhichServicesAreRetiredOrMayNotBeOffered(t *testing.T) {
	for name := range strings.FieldsSeq(`apptest elasticinference elastictranscoder evidently honeycode iotanalytics iotevents
		ioteventsdata iotfleethub iotroborunner lookoutmetrics lookoutvision macie mobile opsworks opsworkscm panorama
		privatenetworks qldb qldbsession robomaker simspaceweaver sms`) {
		if !Retired(name) {
			t.Errorf("%s is not retired", name)
		}
	}
	// The guide omits 66 of the models, and one of those is known to be refused.
	if names := slices.DeleteFunc(ServiceNames(), func(name string) bool { return !Unlisted(name) }); len(names) != 65 || !Unlisted("chatbot") || Unlisted("chat") {
		t.Errorf("%d services are unlisted: %s", len(names), names)
	}
}

func TestAnSDKIntegrationHasNoSyncPattern(t *testing.T) {
	if got := Find("aws-sdk:glue", "startJobRun").Patterns; !slices.Equal(got, []string{"", ".waitForTaskToken"}) {
		t.Errorf("got %q", got)
	}
}

func TestServicesAreListedAsResourcesSpellThem(t *testing.T) {
	if all := Services(); !slices.Contains(all, "states") || !slices.Contains(all, "aws-sdk:sfn") {
		t.Errorf("got %q", all)
	}
}

func TestARelatedOperationIsSpelledAsItsIntegrationIs(t *testing.T) {
	for service, key := range map[string]string{"sqs": "MD5OfMessageAttributes", "aws-sdk:sqs": "Md5OfMessageAttributes"} {
		message := Find(service, "sendMessage").Related("ReceiveMessage").Output.Member("Messages").Shape.Element.Shape
		if message.Member(key) == nil {
			t.Errorf("%s: a message has %s", service, message.Keys())
		}
	}
}

func TestAWordThatJavaReservesGainsValue(t *testing.T) {
	for word := range strings.FieldsSeq("Boolean Default Double Else Enum Equals Float Int Interface Long Notify NotifyAll Package Public Return Static Wait") {
		shape := structure("S")
		member := shape.addMember(lowerFirst(word), sdkSpelling)
		member.Required = true
		mayBeBare := word != "Equals" && word != "Static"
		if member.Key != word+"Value" || (shape.lenientMember(word) != nil) != mayBeBare || member.isMissingFrom(value.EmptyObject.With(word, value.Null{})) == mayBeBare {
			t.Errorf("%s is spelled %s or %s", word, member.Key, member.otherKey())
		}
	}
}

func TestTheSDKRecasesAClassWordByWord(t *testing.T) {
	for name, want := range map[string]string{
		"DBInstanceNotFound": "DbInstanceNotFound", "EC2ThrottledException": "Ec2ThrottledException", "Route53": "Route53", "s3control": "S3Control",
		"SESv2": "SesV2", "KMSv2Key": "KmsV2Key", "MYvpc": "MYvpc", "Av2": "Av2", "myAv2": "MyAv2", "ABv2": "AbV2", "aBv2": "ABv2", "A1v2": "A1V2", "a\u0141b": "AB", "ABc2": "ABc2", "Ipv6Address": "Ipv6Address", "QuotaA": "Quotaa", "a-z_A.Z é0 9": "AZAZ09", "Quiz90Zone": "Quiz90Zone",
	} {
		if got := className(name); got != want {
			t.Errorf("%s becomes %s, want %s", name, got, want)
		}
	}
}
