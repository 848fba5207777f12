# A fixture's name is made of plain letters and digits, whatever the states are called.
StartAt: Which
States:
  Which:
    Type: Choice
    Assign: {seen.$: $.other}
    Choices:
      - {Variable: $.n, StringEquals: a, Next: "  Send HTTPRequest, v2?"}
      - {Variable: $.n, StringEquals: b, Next: 注文}
      - {Variable: $.n, StringEquals: c, Next: ../Café/menu}
      - {Variable: $.n, StringEquals: d, Next: Tell the customer that the order is not ready}
    Default: Tell the customer that the order is shipped
  "  Send HTTPRequest, v2?": {Type: Succeed}
  注文: {Type: Succeed}
  ../Café/menu: {Type: Succeed}
  Tell the customer that the order is not ready: {Type: Succeed}
  Tell the customer that the order is shipped: {Type: Choice, Choices: [{Variable: $.m, BooleanEquals: true, Next: Seventy letters with the other}], Default: Seventy one with the other name}
  Seventy letters with the other: {Type: Succeed}
  Seventy one with the other name: {Type: Succeed}
