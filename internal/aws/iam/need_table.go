package iam

// This is the table of what each call needs, from the pages of the Step Functions Developer
// Guide on each service's policy, and from the Service Authorization Reference.
//
// By default a call needs the action that is named after its operation. Resources are written
// as templates, which template.go explains. Several actions or templates are separated by spaces.

// otherNames holds the operations that are authorised as another action.
var otherNames = map[string]string{
	"bedrock:Converse":                   "bedrock:InvokeModel",
	"bedrock:StartAsyncInvoke":           "bedrock:InvokeModel",
	"kms:ReEncrypt":                      "kms:ReEncryptFrom",
	"lambda:GetLayerVersionByArn":        "lambda:GetLayerVersion",
	"lambda:Invoke":                      "lambda:InvokeFunction",
	"s3:CompleteMultipartUpload":         "s3:PutObject",
	"s3:CreateMultipartUpload":           "s3:PutObject",
	"s3:GetBucketEncryption":             "s3:GetEncryptionConfiguration",
	"s3:GetBucketLifecycleConfiguration": "s3:GetLifecycleConfiguration",
	"s3:GetObjectAttributes":             "s3:GetObject",
	"s3:HeadBucket":                      "s3:ListBucket",
	"s3:HeadObject":                      "s3:GetObject",
	"s3:ListBuckets":                     "s3:ListAllMyBuckets",
	"s3:ListMultipartUploads":            "s3:ListBucketMultipartUploads",
	"s3:ListObjectVersions":              "s3:ListBucketVersions",
	"s3:ListObjects":                     "s3:ListBucket",
	"s3:ListObjectsV2":                   "s3:ListBucket",
	"s3:ListParts":                       "s3:ListMultipartUploadParts",
	"s3:PutBucketEncryption":             "s3:PutEncryptionConfiguration",
	"s3:PutBucketLifecycleConfiguration": "s3:PutLifecycleConfiguration",
	"s3:UploadPart":                      "s3:PutObject",
	"s3:UploadPartCopy":                  "s3:CopyObject",
	"sns:PublishBatch":                   "sns:Publish",
	"sqs:ChangeMessageVisibilityBatch":   "sqs:ChangeMessageVisibility",
	"sqs:DeleteMessageBatch":             "sqs:DeleteMessage",
	"sqs:SendMessageBatch":               "sqs:SendMessage",
}

// resourcesByType says which parameters name each of a service's types of resource. An action
// takes the first row whose type it can be limited to, and whose parameters the call has.
var resourcesByType = map[string][]struct{ resourceType, template string }{
	"codebuild":        {{"project", "project/{ProjectName}"}},
	"databrew":         {{"job", "job/{Name}"}},
	"dynamodb":         {{"table", "table/{TableName}"}, {"table", "{TableArn}"}, {"table", "{ResourceArn}"}},
	"eks":              {{"cluster", "cluster/{ClusterName}"}, {"cluster", "cluster/{Name}"}},
	"elasticmapreduce": {{"cluster", "cluster/{ClusterId}"}},
	"emr-containers":   {{"virtualcluster", "/virtualclusters/{VirtualClusterId}"}, {"virtualcluster", "/virtualclusters/{Id}"}},
	"emr-serverless":   {{"application", "/applications/{ApplicationId}"}},
	"events":           {{"event-bus", "event-bus/{Name}"}},
	"firehose":         {{"deliverystream", "deliverystream/{DeliveryStreamName}"}},
	"glue":             {{"job", "job/{JobName}"}, {"crawler", "crawler/{Name}"}},
	"kinesis":          {{"stream", "stream/{StreamName}"}, {"stream", "{StreamARN}"}},
	"lambda":           {{"function", "function:{FunctionName}"}, {"function", "{Resource}"}},
	"s3":               {{"object", "{Bucket}/{Key}"}, {"bucket", "{Bucket}/"}},
	"secretsmanager":   {{"secret", "secret:{SecretId}" + Computed}}, // an ARN ends with six random characters
	"sns":              {{"topic", "{TopicArn}"}, {"topic", "{TargetArn}"}, {"topic", "{ResourceArn}"}},
	"sqs":              {{"queue", "{QueueUrl}"}, {"queue", "{QueueName}"}},
	"states":           {{"statemachine", "{StateMachineArn}"}, {"execution", "{ExecutionArn}"}, {"activity", "{ActivityArn}"}},
	"sagemaker": {
		{"training-job", "training-job/{TrainingJobName}"}, {"transform-job", "transform-job/{TransformJobName}"},
		{"processing-job", "processing-job/{ProcessingJobName}"}, {"labeling-job", "labeling-job/{LabelingJobName}"},
		{"hyper-parameter-tuning-job", "hyper-parameter-tuning-job/{HyperParameterTuningJobName}"},
		{"endpoint", "endpoint/{EndpointName}"}, {"endpoint-config", "endpoint-config/{EndpointConfigName}"}, {"model", "model/{ModelName}"},
	},
}

// resourcesByAction holds the actions that resourcesByType cannot describe.
var resourcesByAction = map[string]string{
	"athena:StartQueryExecution": "workgroup/{WorkGroup=primary}",
	"batch:SubmitJob":            "job-queue/{JobQueue} job-definition/{JobDefinition}" + Computed, // it may lack its revision
	"dynamodb:BatchGetItem":      "table/{RequestItems.*}",
	"dynamodb:BatchWriteItem":    "table/{RequestItems.*}",
	"events:PutEvents":           "event-bus/{Entries.EventBusName=default}",
	"scheduler:CreateSchedule":   "schedule/{GroupName=default}/{Name}",
	"scheduler:DeleteSchedule":   "schedule/{GroupName=default}/{Name}",
}

// extras holds what an action needs besides itself. A row applies if the call has
// the parameter named by when. Without resources, it is about the action's own.
var extras = map[string][]struct {
	use                      Use
	actions, resources, when string
}{
	"athena:StartQueryExecution":            {{Sometimes, "athena:GetDataCatalog", "datacatalog/{QueryExecutionContext.Catalog=AwsDataCatalog}", ""}},
	"bedrock:InvokeModel":                   {{ToCall, "s3:GetObject", "{Input.S3Uri}", "Input.S3Uri"}, {ToCall, "s3:PutObject", "{Output.S3Uri}", "Output.S3Uri"}, {ToCall, "bedrock:ApplyGuardrail", "guardrail/{GuardrailIdentifier}", "GuardrailIdentifier"}},
	"elasticmapreduce:ModifyInstanceFleet":  {{ToCall, "elasticmapreduce:ListInstanceFleets", "", "InstanceFleetName"}},
	"elasticmapreduce:ModifyInstanceGroups": {{ToCall, "elasticmapreduce:ListInstanceGroups", "", "InstanceGroupName"}},
	"kms:ReEncryptFrom":                     {{ToCall, "kms:ReEncryptTo", "", ""}},
	"s3:PutObject":                          {{ToCall, "s3:PutObjectTagging", "", "Tagging"}, {ToCall, "s3:PutObjectAcl", "", "Acl"}},
	"sagemaker:CreateEndpoint":              {{Sometimes, "sagemaker:CreateEndpoint", "endpoint-config/{EndpointConfigName}", ""}},
	"sagemaker:UpdateEndpoint":              {{Sometimes, "sagemaker:UpdateEndpoint", "endpoint-config/{EndpointConfigName}", ""}},
}

// passedRoles holds the parameters that hand a role to a service, which takes iam:PassRole.
var passedRoles = map[string]struct{ service, parameters string }{
	"bedrock:CreateModelCustomizationJob":     {"bedrock", "RoleArn"},
	"bedrock:CreateModelInvocationJob":        {"bedrock", "RoleArn"},
	"cloudformation:CreateChangeSet":          {"cloudformation", "RoleARN"},
	"cloudformation:CreateStack":              {"cloudformation", "RoleARN"},
	"cloudformation:DeleteStack":              {"cloudformation", "RoleARN"},
	"cloudformation:UpdateStack":              {"cloudformation", "RoleARN"},
	"lambda:CreateFunction":                   {"lambda", "Role"},
	"states:CreateStateMachine":               {"states", "RoleArn"},
	"ecs:RunTask":                             {"ecs-tasks", "Overrides.TaskRoleArn Overrides.ExecutionRoleArn"},
	"eks:CreateCluster":                       {"eks", "RoleArn"},
	"eks:CreateNodegroup":                     {"eks", "NodeRole"},
	"elasticmapreduce:RunJobFlow":             {"elasticmapreduce", "ServiceRole"},
	"emr-serverless:StartJobRun":              {"emr-serverless", "ExecutionRoleArn"},
	"mediaconvert:CreateJob":                  {"mediaconvert", "Role"},
	"sagemaker:CreateHyperParameterTuningJob": {"sagemaker", "TrainingJobDefinition.RoleArn"},
	"sagemaker:CreateLabelingJob":             {"sagemaker", "RoleArn"},
	"sagemaker:CreateModel":                   {"sagemaker", "ExecutionRoleArn"},
	"sagemaker:CreateProcessingJob":           {"sagemaker", "RoleArn"},
	"sagemaker:CreateTrainingJob":             {"sagemaker", "RoleArn"},
	"scheduler:CreateSchedule":                {"scheduler", "Target.RoleArn"},
	"scheduler:UpdateSchedule":                {"scheduler", "Target.RoleArn"},
}

// job is what .sync adds to an action.
type job struct {
	poll, stop, others string
	// resources is what those actions are about, if it is not what the action itself is about.
	resources string
	// rule names the EventBridge rule that Step Functions manages to learn of the job's end.
	rule string
	// pollIsOptional is set where AWS's own tools leave polling out although there is no rule.
	pollIsOptional bool
}

func sageMakerJob(kind string) job {
	return job{
		poll: "sagemaker:Describe" + kind, stop: "sagemaker:Stop" + kind, others: "sagemaker:AddTags sagemaker:ListTags",
		rule: "StepFunctionsGetEventsForSageMaker" + kind + "sRule",
	}
}

func codeBuildJob(kind, plural string) job {
	return job{poll: "codebuild:BatchGet" + plural, stop: "codebuild:Stop" + kind, rule: "StepFunctionsGetEventForCodeBuildStart" + kind + "Rule"}
}

func emrApplicationJob(stop string) job {
	return job{poll: "emr-serverless:GetApplication", stop: stop, rule: "StepFunctionsGetEventsForEMRServerlessApplicationRule"}
}

func emrServerlessJob(stop string) job {
	return job{
		poll: "emr-serverless:GetJobRun", stop: stop,
		resources: "/applications/{ApplicationId}/jobruns/" + Computed, rule: "StepFunctionsGetEventsForEMRServerlessJobRule",
	}
}

func eksJob(kind, resources string) job {
	return job{poll: "eks:Describe" + kind, resources: resources}
}

// jobs holds each action that has .sync.
var jobs = map[string]job{
	"athena:StartQueryExecution":          {poll: "athena:GetQueryExecution", stop: "athena:StopQueryExecution"},
	"batch:SubmitJob":                     {poll: "batch:DescribeJobs", stop: "batch:TerminateJob", resources: Computed, rule: "StepFunctionsGetEventsForBatchJobsRule"},
	"bedrock:CreateModelCustomizationJob": {poll: "bedrock:GetModelCustomizationJob", stop: "bedrock:StopModelCustomizationJob", resources: "model-customization-job/" + Computed, pollIsOptional: true},
	"codebuild:RetryBuild":                codeBuildJob("Build", "Builds"),
	"codebuild:RetryBuildBatch":           codeBuildJob("BuildBatch", "BuildBatches"),
	"codebuild:StartBuild":                codeBuildJob("Build", "Builds"),
	"codebuild:StartBuildBatch":           codeBuildJob("BuildBatch", "BuildBatches"),
	"databrew:StartJobRun":                {poll: "databrew:ListJobRuns", stop: "databrew:StopJobRun"},
	"ecs:RunTask":                         {poll: "ecs:DescribeTasks", stop: "ecs:StopTask", resources: "task/" + Computed, rule: "StepFunctionsGetEventsForECSTaskRule"},
	"eks:CreateCluster":                   eksJob("Cluster", "cluster/{Name}"),
	"eks:CreateFargateProfile":            eksJob("FargateProfile", "fargateprofile/{ClusterName}/{FargateProfileName}/"+Computed),
	"eks:CreateNodegroup":                 eksJob("Nodegroup", "nodegroup/{ClusterName}/{NodegroupName}/"+Computed),
	"eks:DeleteCluster":                   eksJob("Cluster", "cluster/{Name}"),
	"eks:DeleteFargateProfile":            eksJob("FargateProfile", "fargateprofile/{ClusterName}/{FargateProfileName}/"+Computed),
	"eks:DeleteNodegroup":                 eksJob("Nodegroup", "nodegroup/{ClusterName}/{NodegroupName}/"+Computed),
	"elasticmapreduce:AddJobFlowSteps":    {poll: "elasticmapreduce:DescribeStep", stop: "elasticmapreduce:CancelSteps", rule: "StepFunctionsGetEventForEMRAddJobFlowStepsRule"},
	"elasticmapreduce:RunJobFlow":         {poll: "elasticmapreduce:DescribeCluster", stop: "elasticmapreduce:TerminateJobFlows", resources: "cluster/" + Computed, rule: "StepFunctionsGetEventForEMRRunJobFlowRule"},
	"elasticmapreduce:TerminateJobFlows":  {poll: "elasticmapreduce:DescribeCluster", rule: "StepFunctionsGetEventForEMRTerminateJobFlowsRule"},
	"emr-containers:DeleteVirtualCluster": {poll: "emr-containers:DescribeVirtualCluster"},
	"emr-containers:StartJobRun":          {poll: "emr-containers:DescribeJobRun", stop: "emr-containers:CancelJobRun", resources: "/virtualclusters/{VirtualClusterId}/jobruns/" + Computed},
	"emr-serverless:CancelJobRun":         emrServerlessJob(""),
	"emr-serverless:CreateApplication":    emrApplicationJob("emr-serverless:DeleteApplication"),
	"emr-serverless:DeleteApplication":    emrApplicationJob(""),
	"emr-serverless:StartApplication":     emrApplicationJob("emr-serverless:StopApplication"),
	"emr-serverless:StartJobRun":          emrServerlessJob("emr-serverless:CancelJobRun"),
	"emr-serverless:StopApplication":      emrApplicationJob(""),
	"glue:StartJobRun":                    {poll: "glue:GetJobRun", stop: "glue:BatchStopJobRun", others: "glue:GetJobRuns"},
	"mediaconvert:CreateJob":              {poll: "mediaconvert:GetJob", stop: "mediaconvert:CancelJob", resources: "jobs/" + Computed, rule: "StepFunctionsGetEventsForMediaConvertJobRule"},

	"sagemaker:CreateHyperParameterTuningJob": {
		poll: "sagemaker:DescribeHyperParameterTuningJob", stop: "sagemaker:StopHyperParameterTuningJob", others: "sagemaker:AddTags sagemaker:ListTags",
		rule: "StepFunctionsGetEventsForSageMakerTuningJobsRule",
	},
	"sagemaker:CreateLabelingJob":   sageMakerJob("LabelingJob"),
	"sagemaker:CreateProcessingJob": sageMakerJob("ProcessingJob"),
	"sagemaker:CreateTrainingJob":   sageMakerJob("TrainingJob"),
	"sagemaker:CreateTransformJob":  sageMakerJob("TransformJob"),

	"states:StartExecution": {
		poll: "states:DescribeExecution", stop: "states:StopExecution",
		resources: "execution:{StateMachineArn}", rule: "StepFunctionsGetEventsForStepFunctionsExecutionRule",
	},
}
