StartAt: Pause
States:
  Pause:
    Type: Wait
    Seconds: ${Delay}
    Next: Work
  Work:
    Type: Task
    Resource: ${Work}
    Parameters: {FunctionName: f}
    ResultPath: null
    End: true
