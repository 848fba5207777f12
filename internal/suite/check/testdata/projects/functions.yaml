# Lambda refuses Reserved, which the first machine calls twice and the second is too broken to call.
Transform: AWS::Serverless-2016-10-31
Resources:
  Reserved:
    Type: AWS::Serverless::Function
    Properties: {Runtime: python3.12, Handler: index.handler, InlineCode: "def handler(e, c): pass", Environment: {Variables: {AWS_REGION: here}}}
  Fine:
    Type: AWS::Serverless::Function
    Properties: {Runtime: python3.12, Handler: index.handler, InlineCode: "def handler(e, c): pass"}
  Calls:
    Type: AWS::Serverless::StateMachine
    Properties:
      Policies: [AWSLambda_FullAccess]
      Definition:
        StartAt: A
        States:
          A: {Type: Task, Resource: !GetAtt Fine.Arn, Next: B}
          B: {Type: Task, Resource: !Sub "arn:aws:lambda:${AWS::Region}:${AWS::AccountId}:function:theirs", Next: C}
          C: {Type: Task, Resource: !GetAtt Reserved.Arn, Next: D}
          D: {Type: Task, Resource: !GetAtt Reserved.Arn, End: true}
  Broken:
    Type: AWS::Serverless::StateMachine
    Properties:
      Definition: {StartAt: A, States: {A: {Type: Task, Resource: !GetAtt Reserved.Arn, Next: Nowhere}}}
  Unfilled:
    Type: AWS::Serverless::StateMachine
    Properties:
      Definition: {StartAt: A, States: {A: {Type: Pass, Result: "${Stage}", End: true}}}
