# Each machine's role allows only some of the resources that its input can name.
Transform: AWS::Serverless-2016-10-31
Resources:
  Archive: {Type: AWS::S3::Bucket, Properties: {BucketName: archive}}
  Uploads: {Type: AWS::S3::Bucket, Properties: {BucketName: uploads}}
  Jobs: {Type: AWS::SQS::Queue, Properties: {QueueName: jobs}}
  News: {Type: AWS::SNS::Topic, Properties: {TopicName: news}}
  Allowed:
    Type: AWS::Serverless::StateMachine
    Properties:
      Policies:
        - S3ReadPolicy: {BucketName: !Ref Uploads}
        - SQSSendMessagePolicy: {QueueName: jobs}
        - SNSPublishMessagePolicy: {TopicName: news}
      Definition:
        StartAt: Read
        States:
          Read: {Type: Task, Resource: "arn:aws:states:::aws-sdk:s3:headObject", Parameters: {Key.$: $.key, Bucket.$: $.bucket}, ResultPath: null, Next: Urgent}
          Urgent: {Type: Choice, Choices: [{Variable: $.urgent, BooleanEquals: true, Next: Tell}], Default: Send}
          Send: {Type: Task, Resource: "arn:aws:states:::sqs:sendMessage", Parameters: {QueueUrl.$: $.queue, MessageBody: a}, End: true}
          Tell: {Type: Task, Resource: "arn:aws:states:::sns:publish", Parameters: {TopicArn.$: $.topic, Message: a}, End: true}
  Denied:
    Type: AWS::Serverless::StateMachine
    Properties:
      Definition:
        StartAt: Read
        States:
          Read: {Type: Task, Resource: "arn:aws:states:::aws-sdk:s3:headObject", Parameters: {Key: k, Bucket.$: $.bucket}, End: true}
