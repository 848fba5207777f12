package api

// This is the table of optimised integrations, from the pages under "Integrating
// optimized services" in the Step Functions Developer Guide.

import "sync"

var optimisedServices = sync.OnceValue(func() []optimisedService {
	httpMethods := enum("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS")
	httpResult := []change{
		setShape("Headers", headerLists()), set("ResponseBody", Document), set("StatusCode", Integer), texts("StatusText"),
		require("Headers", "ResponseBody", "StatusCode", "StatusText"),
	}
	connection := object("Connection", texts("ConnectionArn"))
	s3Location := object("S3Location", texts("S3Uri"))
	kubernetes := []change{texts("ClusterName", "CertificateAuthority", "Endpoint"), require("ClusterName", "CertificateAuthority", "Endpoint")}
	sageMakerJob := func(kind string) optimisedAction {
		return optimisedAction{name: "create" + kind, sync: true, poll: "Describe" + kind, syncResult: []change{allowMetadata}}
	}
	emrServerless := func(name, poll string) optimisedAction {
		return optimisedAction{name: name, sync: true, poll: poll, syncAnswersFirst: true}
	}
	eks := func(verb, kind string) optimisedAction {
		return optimisedAction{name: verb + kind, sync: true, inferred: true, poll: "Describe" + kind, syncResult: []change{allowMetadata}}
	}
	// A build's description comes back as the first call's does, under Build or BuildBatch.
	codeBuild := func(name, poll string) optimisedAction {
		return optimisedAction{name: name, sync: true, poll: poll, syncAnswersFirst: true, inferred: true}
	}

	return []optimisedService{
		{name: "apigateway", errorPrefix: "ApiGateway", errorFamilies: []string{"ApiGateway."}, actions: []optimisedAction{{
			name: "invoke", local: true, callback: true, result: httpResult,
			parameters: []change{
				texts("ApiEndpoint", "Stage", "Path"), setShape("Method", httpMethods), require("ApiEndpoint", "Method"),
				set("Headers", Document), set("QueryParameters", Document), set("RequestBody", Document), set("AllowNullValues", Boolean),
				setShape("AuthType", enum("NO_AUTH", "IAM_ROLE", "RESOURCE_POLICY")),
			},
		}}},
		{name: "athena", errorPrefix: "Athena", genericError: "AmazonAthenaException", actions: []optimisedAction{
			{name: "startQueryExecution", sync: true, poll: "GetQueryExecution", syncResult: []change{require("QueryExecution"), allowMetadata}},
			{name: "stopQueryExecution"}, {name: "getQueryExecution"}, {name: "getQueryResults"},
		}},
		{name: "batch", errorPrefix: "Batch", genericError: "AWSBatchException", actions: []optimisedAction{
			{name: "submitJob", sync: true, poll: "DescribeJobs", pollMember: "Jobs"},
		}},
		{name: "bedrock", errorPrefix: "Bedrock", unconfirmed: true, actions: []optimisedAction{
			{
				name: "invokeModel", model: "bedrockruntime", callback: true,
				parameters: []change{set("Body", Document), setShape("Input", s3Location), setShape("Output", s3Location)},
				result:     []change{set("Body", Document)},
			},
			{name: "createModelCustomizationJob", sync: true, callback: true, inferred: true, poll: "GetModelCustomizationJob", syncResult: []change{allowMetadata}},
		}},
		{name: "bedrockagentcore", errorPrefix: "BedrockAgentCore", unconfirmed: true, actions: []optimisedAction{
			{name: "invokeHarness", result: []change{freeForm}},
		}},
		{name: "codebuild", errorPrefix: "CodeBuild", genericError: "AWSCodeBuildException", actions: []optimisedAction{
			codeBuild("startBuild", "BatchGetBuilds"), codeBuild("retryBuild", "BatchGetBuilds"),
			codeBuild("startBuildBatch", "BatchGetBuildBatches"), codeBuild("retryBuildBatch", "BatchGetBuildBatches"),
			{name: "stopBuild"}, {name: "batchDeleteBuilds"}, {name: "batchGetReports"}, {name: "stopBuildBatch"}, {name: "deleteBuildBatch"},
		}},
		{name: "databrew", errorPrefix: "DataBrew", unconfirmed: true, actions: []optimisedAction{
			{name: "startJobRun", sync: true, poll: "DescribeJobRun", syncResult: []change{freeForm}},
		}},
		{name: "dynamodb", errorPrefix: "DynamoDB", genericError: "AmazonDynamoDBException", actions: []optimisedAction{
			{name: "getItem"}, {name: "putItem"}, {name: "updateItem"}, {name: "deleteItem"},
		}},
		{name: "ecs", errorPrefix: "ECS", genericError: "AmazonECSException", otherErrors: []string{"AmazonECS.Unknown"}, actions: []optimisedAction{
			{name: "runTask", sync: true, callback: true, poll: "DescribeTasks", pollMember: "Tasks"},
		}},
		{name: "eks", errorPrefix: "EKS", unconfirmed: true, actions: []optimisedAction{
			{
				name: "runJob", local: true, sync: true, callback: true, result: []change{freeForm},
				parameters: append([]change{texts("Namespace"), set("Job", Document), set("LogOptions", Document), require("Job")}, kubernetes...),
			},
			{
				name: "call", local: true, callback: true, result: httpResult,
				parameters: append([]change{texts("Method", "Path"), set("QueryParameters", Document), set("RequestBody", Document), require("Method", "Path")}, kubernetes...),
			},
			eks("create", "Cluster"), eks("delete", "Cluster"), eks("create", "FargateProfile"), eks("delete", "FargateProfile"),
			eks("create", "Nodegroup"), eks("delete", "Nodegroup"),
		}},
		{name: "elasticmapreduce", model: "emr", errorPrefix: "EMR", genericError: "AmazonElasticMapReduceException", actions: []optimisedAction{
			{
				name: "createCluster", operation: "RunJobFlow", sync: true, poll: "DescribeCluster",
				result:     []change{rename("JobFlowId", "ClusterId")},
				syncResult: []change{texts("ClusterId"), require("ClusterId"), clusterEnds("WAITING", "TERMINATED", "TERMINATED_WITH_ERRORS"), allowMetadata},
			},
			{name: "setClusterTerminationProtection", operation: "SetTerminationProtection", parameters: []change{single("JobFlowIds", "ClusterId")}},
			{
				name: "terminateCluster", operation: "TerminateJobFlows", sync: true, poll: "DescribeCluster",
				parameters: []change{single("JobFlowIds", "ClusterId")},
				syncResult: []change{texts("ClusterId"), clusterEnds("TERMINATED", "TERMINATED_WITH_ERRORS"), allowMetadata},
			},
			{
				name: "addStep", operation: "AddJobFlowSteps", sync: true, poll: "DescribeStep",
				parameters: []change{rename("JobFlowId", "ClusterId"), single("Steps", "Step")},
				result:     []change{single("StepIds", "StepId")}, syncResult: []change{texts("StepId"), allowMetadata},
			},
			{name: "cancelStep", operation: "CancelSteps", parameters: []change{single("StepIds", "StepId")}},
			{name: "modifyInstanceFleetByName", operation: "ModifyInstanceFleet", parameters: []change{texts("InstanceFleetName"), require("InstanceFleetName")}},
			{
				name: "modifyInstanceGroupByName", operation: "ModifyInstanceGroups",
				parameters: []change{single("InstanceGroups", "InstanceGroup"), texts("InstanceGroupName"), require("InstanceGroupName")},
			},
		}},
		{name: "emr-containers", errorPrefix: "EMRContainers", unconfirmed: true, actions: []optimisedAction{
			{name: "createVirtualCluster"},
			{name: "deleteVirtualCluster", sync: true, poll: "DescribeVirtualCluster", syncResult: []change{freeForm}},
			{name: "startJobRun", sync: true, poll: "DescribeJobRun", syncResult: []change{freeForm}},
		}},
		{name: "emr-serverless", errorPrefix: "EMRServerless", unconfirmed: true, actions: []optimisedAction{
			emrServerless("createApplication", "GetApplication"), emrServerless("startApplication", "GetApplication"),
			emrServerless("stopApplication", "GetApplication"), emrServerless("deleteApplication", "GetApplication"),
			emrServerless("startJobRun", "GetJobRun"), emrServerless("cancelJobRun", "GetJobRun"),
		}},
		{
			name: "events", model: "eventbridge", errorPrefix: "EventBridge", genericError: "AmazonEventBridgeException",
			otherErrors: []string{"EventBridge.FailedEntry"},
			actions:     []optimisedAction{{name: "putEvents", callback: true, result: []change{drop("SdkHttpMetadata", "SdkResponseMetadata")}}},
		},
		{name: "glue", errorPrefix: "Glue", genericError: "AWSGlueException", actions: []optimisedAction{
			{name: "startJobRun", sync: true, poll: "GetJobRun", pollMember: "JobRun", result: []change{texts("JobName"), require("JobName")}},
		}},
		{name: "http", errorPrefix: "States.Http", otherErrors: []string{"States.Http.Socket", "States.Http.AccessDenied"}, errorFamilies: []string{"States.Http.StatusCode.", "Events.ConnectionResource."}, actions: []optimisedAction{{
			name: "invoke", local: true, result: httpResult,
			parameters: []change{
				texts("ApiEndpoint"), setShape("Method", httpMethods), require("ApiEndpoint", "Method"),
				setShape("Authentication", connection), setShape("InvocationConfig", connection),
				set("Headers", Document), set("QueryParameters", Document), set("RequestBody", Document),
				setShape("Transform", object("Transform",
					setShape("RequestBodyEncoding", enum("NONE", "URL_ENCODED")),
					setShape("RequestEncodingOptions", object("RequestEncodingOptions",
						setShape("ArrayFormat", enum("INDICES", "REPEAT", "COMMAS", "BRACKETS")))))),
			},
		}}},
		{
			name: "lambda", errorPrefix: "Lambda", genericError: "AWSLambdaException",
			otherErrors: []string{"Lambda.Unknown", "Lambda.ClientExecutionTimeoutException"},
			actions: []optimisedAction{{
				name: "invoke", callback: true,
				result: []change{set("Payload", Document), require("Payload", "StatusCode")},
			}},
		},
		{name: "mediaconvert", errorPrefix: "MediaConvert", unconfirmed: true, actions: []optimisedAction{
			{name: "createJob", sync: true, poll: "GetJob", syncResult: []change{freeForm}},
		}},
		{name: "sagemaker", errorPrefix: "SageMaker", genericError: "AmazonSageMakerException", actions: []optimisedAction{
			{name: "createEndpoint"}, {name: "createEndpointConfig"}, {name: "createModel"}, {name: "updateEndpoint"},
			sageMakerJob("HyperParameterTuningJob"), sageMakerJob("LabelingJob"), sageMakerJob("ProcessingJob"),
			sageMakerJob("TrainingJob"), sageMakerJob("TransformJob"),
		}},
		{name: "sns", errorPrefix: "SNS", genericError: "AmazonSNSException", actions: []optimisedAction{{name: "publish", callback: true}}},
		{name: "sqs", errorPrefix: "SQS", genericError: "AmazonSQSException", actions: []optimisedAction{{name: "sendMessage", callback: true}}},
		{name: "states", model: "sfn", errorPrefix: "StepFunctions", genericError: "AWSStepFunctionsException", actions: []optimisedAction{{
			name: "startExecution", sync: true, callback: true, poll: "DescribeExecution",
			syncResult: []change{require("Name", "StopDate", "Input", "Output")},
		}}},
	}
})

// freeForm is for a result whose members AWS does not document.
func freeForm(s *Shape) { *s = *newShape(Document) }

// clusterEnds limits an EMR cluster's state to those at which its Task stops waiting. A typical result has the first.
func clusterEnds(states ...string) change {
	return within("Cluster", within("Status", setShape("State", enum(states...))))
}
