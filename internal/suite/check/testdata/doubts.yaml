# Paths into the input or a function's result, which can only be doubted. The form is that of findings.yaml.

a result under another name has what the path asks for:
  states:
    A: {<invoke>, ResultPath: $.output, Next: B}
    B: {Type: Pass, InputPath: $.charge.Payload.id, End: true}
  findings: [UNREAD_RESULT? B]
  says:
    - '"B" reads $.charge.Payload.id, which no state produces, and nothing reads the result of "A"'
    - Its ResultPath is $.output (line 1). That result has what the path asks for.
a path forgets the ResultPath:
  states:
    A: {<f>, ResultSelector: {jobId.$: $.id}, ResultPath: $.output, Next: W}
    W: {Type: Wait, Seconds: 1, Next: B}
    B: {Type: Pass, InputPath: $.jobId, End: true}
  findings: [UNREAD_RESULT? B]
a null ResultPath drops what the path asks for:
  states:
    A: {<invoke>, ResultPath: null, Next: B}
    B: {Type: Pass, InputPath: $.charge.Payload.id, End: true}
  findings: [UNREAD_RESULT? B]
  says: [Its ResultPath is null]
the unread result lacks the rest of the path:
  states:
    A: {<f>, ResultSelector: {job: {id.$: $.id}}, ResultPath: $.output, Next: B}
    B: {Type: Pass, InputPath: $.job.owner, End: true}
the input's member is also read for what the result lacks:
  states:
    A: {<f>, ResultSelector: {id.$: $.id}, ResultPath: $.output, Next: B}
    B: {Type: Pass, Parameters: {id.$: $.order.id, total.$: $.order.total}, End: true}
the input's member is read before the result too:
  states:
    A: {<f>, InputPath: $.jobId, ResultSelector: {jobId.$: $.id}, ResultPath: $.output, Next: B}
    B: {Type: Pass, InputPath: $.jobId, End: true}
the input's member is read on a way without the result too:
  states:
    A: {Type: Choice, Choices: [{Variable: $.isNew, BooleanEquals: true, Next: B}], Default: C}
    B: {<f>, ResultSelector: {jobId.$: $.id}, ResultPath: $.output, Next: D}
    C: {Type: Pass, Next: E}
    D: {Type: Pass, InputPath: $.jobId, End: true}
    E: {Type: Pass, InputPath: $.jobId, End: true}
a result that the function after it was sent is not unread for a later value:
  states:
    A: {<f>, ResultSelector: {jobId.$: $.id}, ResultPath: $.output, Next: B}
    B: {<f>, Next: C}
    C: {Type: Pass, InputPath: $.jobId, End: true}
a caught error that nothing reads:
  states:
    A: {<f>, ResultPath: $.r, End: true, Catch: [{ErrorEquals: [States.ALL], ResultPath: $.errors, Next: B}]}
    B: {Type: Pass, Parameters: {a.$: $.error, b.$: $.Cause}, End: true}
a test for a member with nearly the name of an unread result:
  states:
    A: {<f>, ResultPath: $.receipts, Next: B}
    B: {Type: Choice, Choices: [{Variable: $.receipt, IsPresent: true, Next: Z}], Default: Z}
    Z: {Type: Succeed}
a Choice decides by an older result:
  states:
    A: {<f>, ResultPath: $.answer, Next: B}
    B: {<f>, ResultPath: $.answers, Next: C}
    C: {Type: Choice, Choices: [{Variable: $.answer.ok, BooleanEquals: true, Next: Z}], Default: Z}
    Z: {Type: Succeed}
  findings: [UNREAD_RESULT? C]
  says: ['which comes from "A", and nothing reads the result of "B"', Is one of the two misspelled?]
results with like names, of which the older is sent on:
  states:
    A: {<f>, ResultPath: $.snsResult, Next: B}
    B: {<f>, ResultPath: $.sqsResult, Next: C}
    C: {Type: Pass, InputPath: $.snsResult.id, End: true}
results with like names, of which the older decides later:
  states:
    A: {<f>, ResultPath: $.snsResult, Next: B}
    B: {<f>, ResultPath: $.sqsResult, Next: W}
    W: {Type: Wait, Seconds: 1, Next: C}
    C: {Type: Choice, Choices: [{Variable: $.snsResult.ok, BooleanEquals: true, Next: Z}], Default: Z}
    Z: {Type: Succeed}

a function's result replaces a member of the input that it is not sent:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, Next: B}
    B: {Type: Pass, Parameters: {a.$: $.orderId, b.$: $.orderId}, End: true}
  findings: [INPUT_REPLACED? B]
  says:
    - '"B" reads $.orderId from the result of "A", which has replaced the input'
    - '"A" reads that member of the earlier value (line 1). Unless "A" (line 1) returns it, add a ResultPath.'
the same with the Payload of lambda:invoke:
  states:
    A: {Type: Task, Resource: "arn:aws:states:::lambda:invoke", Parameters: {FunctionName: F, Payload: {id.$: $.orderId}}, OutputPath: $.Payload, Next: B}
    B: {Type: Pass, InputPath: $.orderId, End: true}
  findings: [INPUT_REPLACED? B]
the same in JSONata:
  jsonata: true
  states:
    A: {<f>, Arguments: {id: "{% $states.input.orderId %}"}, Next: B}
    B: {Type: Pass, Output: "{% $states.input.orderId %}", End: true}
  findings: [INPUT_REPLACED? B]
  says: ["keep it in the Output, or in a variable"]
the same in the Task's own OutputPath:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, OutputPath: $.orderId, End: true}
  findings: [INPUT_REPLACED? A]
a ResultSelector is meant to read the result:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, ResultSelector: {id.$: $.orderId}, End: true}
so is a variable that holds it:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, Assign: {answer.$: $}, Next: B}
    B: {Type: Pass, InputPath: $answer.orderId, End: true}
so is an InputPath that selects it:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, ResultPath: $.r, Next: B}
    B: {Type: Pass, InputPath: $.r, Parameters: {id.$: $.orderId}, End: true}
a function that is sent the member may return it:
  states:
    A: {<f>, Parameters: {orderId.$: $.orderId}, Next: B}
    B: {Type: Pass, InputPath: $.orderId, End: true}
so may one that is sent it in JSON text:
  states:
    A: {Type: Pass, Parameters: {order: {orderId.$: $.id}, orderId.$: $.id}, Next: B}
    B: {<f>, Parameters: {text.$: States.JsonToString($.order)}, Next: C}
    C: {Type: Pass, InputPath: $.orderId, End: true}
so may one that is sent the whole input:
  states:
    A: {Type: Choice, Choices: [{Variable: $.skip, BooleanEquals: true, Next: C}], Default: B}
    B: {<f>, Parameters: {event.$: $}, Next: C}
    C: {Type: Pass, InputPath: $.orderId, End: true}
a function's result replaces what a ResultPath stored:
  states:
    A: {<f>, ResultPath: $.advice, Next: B}
    B: {<f>, Next: C}
    C: {Type: Pass, InputPath: $.advice, End: true}
  findings: [INPUT_REPLACED? C]
  says: ['Before it, $.advice is {}, from the result of "A" (line 1).']
the same for a ResultPath of two members:
  states:
    A: {Type: Pass, Result: 1, ResultPath: $.steps.first, Next: B}
    B: {<f>, Next: C}
    C: {Type: Pass, InputPath: $.steps, End: true}
  findings: [INPUT_REPLACED? C]
a function's result replaces what a template made:
  states:
    A: {Type: Pass, Parameters: {table: orders, id.$: $.id}, Next: B}
    B: {<f>, Parameters: {id.$: $.id}, Next: C}
    C: {Type: Pass, Parameters: {id.$: $.id, table.$: $.table}, End: true}
  findings: [INPUT_REPLACED? C]
  says: [reads $.table]
a function that is sent what a template made may return it:
  states:
    A: {Type: Pass, Result: {count: 0}, Next: B}
    B: {<f>, Next: C}
    C: {Type: Pass, InputPath: $.count, End: true}
a member that only the function gives:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, Next: B}
    B: {Type: Pass, InputPath: $.total, End: true}
a test for a member that the result has replaced:
  states:
    A: {<f>, Parameters: {id.$: $.orderId}, Next: B}
    B: {Type: Choice, Choices: [{Variable: $.orderId, IsPresent: true, Next: Z}], Default: Z}
    Z: {Type: Succeed}
two functions both return a status:
  states:
    A: {<f>, Next: B}
    B: {<f>, Parameters: {was.$: $.body.status}, Next: C}
    C: {Type: Pass, InputPath: $.body.status, End: true}
two functions seldom return the same nested member:
  states:
    A: {<f>, Next: B}
    B: {<f>, Parameters: {id.$: $.lock.key}, Next: C}
    C: {Type: Pass, InputPath: $.lock.key, End: true}
  findings: [INPUT_REPLACED? C]
a function in a loop returns what its next call is sent:
  states:
    A: {<f>, Next: B}
    B: {<f>, Parameters: {}, Next: C}
    C: {Type: Choice, Choices: [{Variable: $.job.done, BooleanEquals: false, Next: B}], Default: Z}
    Z: {Type: Succeed}
the path is where another state stores its result:
  states:
    A: {<f>, Parameters: {}, Next: B}
    B: {Type: Choice, Choices: [{Variable: $.answer.ok, BooleanEquals: true, Next: Z}], Default: C}
    C: {<f>, ResultPath: $.answer, Next: D}
    D: {Type: Choice, Choices: [{Variable: $.answer.ok, BooleanEquals: true, Next: Z}], Default: Z}
    Z: {Type: Succeed}
  findings: [INPUT_REPLACED? B]
  says: [Elsewhere it is what the ResultPath of "C" stores]

the spelling that is read less is doubted:
  states:
    A: {<f>, Parameters: {a.$: $.orderId, b.$: $.orderId}, ResultPath: null, Next: B}
    B: {Type: Pass, InputPath: $.order_id, End: true}
  findings: [SIMILAR_NAMES? B]
  says: ['"B" reads $.order_id, but "order_id" is spelled "orderId" elsewhere', '"A" reads "orderId" from the same object (line 1).']
a name that a state stores is not doubted:
  states:
    A: {<f>, ResultPath: $.cluster, Next: B}
    B: {<f>, InputPath: $.cluster.id, ResultPath: null, Next: C}
    C: {Type: Pass, Parameters: {a.$: $.clsuter.id, b.$: $.clsuter.name}, End: true}
  findings: [SIMILAR_NAMES? C]
  says: ['"A" stores "cluster" in the same object (line 1).']
each kind of slip, on any branch:
  states:
    A: {Type: Choice, Choices: [{Variable: $.go, BooleanEquals: true, Next: B}], Default: C}
    B: {Type: Pass, Parameters: {a.$: $.detail.bucket, b.$: $.detail.owner, c.$: $.detail.region, d.$: $.detail.ID}, End: true}
    C: {Type: Pass, Parameters: {a.$: $.detail.bukcet, b.$: $.detail.ownr, c.$: $.detail.regionn, d.$: $.detail.id}, End: true}
  findings: [SIMILAR_NAMES? C, SIMILAR_NAMES? C, SIMILAR_NAMES? C, SIMILAR_NAMES? C]
attributes of a DynamoDB item:
  states:
    A: {Type: Task, Resource: "arn:aws:states:::aws-sdk:dynamodb:query", Parameters: {TableName: orders}, Next: B}
    B:
      Type: Map
      ItemsPath: $.Items
      ItemProcessor: {StartAt: I, States: {I: {Type: Pass, Parameters: {a.$: $.status.S, b.$: $.stauts.S}, End: true}}}
      End: true
  findings: [SIMILAR_NAMES? I]
names that are usually other words:
  states:
    A:
      Type: Pass
      Parameters:
        list.$: States.Array($.order, $.orders, $.mail, $.email, $.line, $.line1, $.size, $.sizeX, $.form, $.from, $.approve, $.approved, $.key12, $.key21)
      End: true
like names in different objects:
  states:
    A: {Type: Pass, Parameters: {a.$: $.order.userId, b.$: $.customer.userID}, End: true}
a machine that accepts both spellings:
  states:
    A: {Type: Choice, Choices: [{Variable: $.orderID, IsPresent: true, Next: B}], Default: C}
    B: {Type: Pass, InputPath: $.orderID, End: true}
    C: {Type: Pass, InputPath: $.orderId, End: true}
