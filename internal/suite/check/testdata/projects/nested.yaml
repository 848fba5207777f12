# The two machines have states of the same name.
Transform: AWS::Serverless-2016-10-31
Resources:
  Outer:
    Type: AWS::Serverless::StateMachine
    Properties:
      Policies: [AdministratorAccess]
      Definition:
        StartAt: Start
        States:
          Start: {Type: Task, Resource: "arn:aws:states:::states:startExecution.sync:2", Parameters: {StateMachineArn: !Ref Inner}, ResultPath: null, Next: Again}
          Again: {Type: Choice, Choices: [{Variable: $.again, IsPresent: true, Next: Rare}], Default: Done}
          Rare: {Type: Succeed}
          Done: {Type: Succeed}
  Inner:
    Type: AWS::Serverless::StateMachine
    Properties:
      Definition:
        StartAt: Start
        States:
          Start: {Type: Pass, Result: {again: true}, Next: Again}
          Again: {Type: Choice, Choices: [{Variable: $.again, IsPresent: true, Next: Rare}], Default: Done}
          Rare: {Type: Succeed}
          Done: {Type: Succeed}
