package outputs

import "testing"

func TestKeyIsTheNameInPascalCase(t *testing.T) {
	for machine, want := range map[string]string{
		"fun-with-math":   "FunWithMathArn",
		"order_flow.v2":   "OrderFlowV2Arn",
		"sendSMS  (café)": "SendSMSCafArn",
	} {
		if got := Key(machine); got != want {
			t.Errorf("Key(%q) = %s, want %s", machine, got, want)
		}
	}
}

func TestAKeyHasOnlyASCIILettersAndDigits(t *testing.T) {
	if got := Key("09AZaz/a:b@c[d`e{féG"); got != "09AZazABCDEFGArn" {
		t.Error(got)
	}
}
