package catalog

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEveryRowParses(t *testing.T) {
	rows := 0
	for line := range strings.Lines(overrides + classRows + families) {
		if !strings.ContainsAny(line[:1], "# \n") {
			rows++
		}
	}
	if got := len(builtin()); got != rows {
		t.Errorf("%d of %d rows have the form: sort | selectors | value | reason", got, rows)
	}
}

// Rows that name resources are also held to an example each, in package target.
func TestNoRowIsStaleOrIdle(t *testing.T) {
	events := slices.Collect(listed)
	for i, r := range builtin() {
		others := slices.Delete(slices.Clone(builtin()), i, i+1)
		t.Run(r.sort+" "+r.selectors()[0].prefix+":"+r.selectors()[0].glob, func(t *testing.T) {
			switch r.sort {
			case aliasRule, classRule, familyRule, subjectRule, ownerRule, actionRule:
				checkCallRule(t, r, others, events)
			case sourceRule:
				checkSourceRule(t, r, others, events)
			case arnRule:
				checkARNRule(t, r, others)
			case idRule:
				for entry := range strings.FieldsSeq(r.value) {
					short, kind, _ := strings.Cut(entry, "=")
					if got := KindOfID(r.selectors()[0].prefix, short+"-0abc"); got == nil || got.Name != kind || short == kind {
						t.Errorf("%s gives %+v", entry, got)
					}
				}
			case globalRule:
				if prefix := r.selectors()[0].prefix; len(Kinds(prefix)) > 0 {
					t.Errorf("%s has ARN templates, which decide", prefix)
				}
			default:
				t.Errorf("no such sort of rule")
			}
		})
	}
}

func checkCallRule(t *testing.T, r rule, others rules, events []event) {
	t.Helper()
	var selected []event
	for _, s := range r.selectors() {
		before := len(selected)
		for _, e := range events {
			if s.prefix != "*" && s.prefix != e.source {
				continue
			}
			if verb, noun := Split(e.name); s.selects(e.source, e.name) || r.sort == familyRule && s.selects(e.source, verb+noun) {
				selected = append(selected, e)
			}
		}
		switch found := len(selected) > before; {
		case s.unlisted && found && !strings.Contains(s.glob, "*"):
			t.Errorf("AWS now lists %s:%s: drop its +", s.prefix, s.glob)
		case s.unlisted:
			selected = append(selected, event{s.prefix, strings.ReplaceAll(s.glob, "*", "X")})
		case !found:
			t.Errorf("%s:%s matches no call", s.prefix, s.glob)
		}
	}
	for _, f := range parseFields(r.value) {
		if f.Kind != "" && KindNamed(r.selectors()[0].prefix, f.Kind) == nil {
			t.Errorf("%s is no kind of %s", f.Kind, r.selectors()[0].prefix)
		}
	}
	if !slices.ContainsFunc(selected, func(e event) bool {
		with, without := builtin().lookup(e), others.lookup(e)
		with.Reason = without.Reason
		return !reflect.DeepEqual(with, without)
	}) {
		t.Error("the row changes nothing")
	}
}

func checkSourceRule(t *testing.T, r rule, others rules, events []event) {
	t.Helper()
	i := slices.IndexFunc(events, func(e event) bool { return e.source == r.value })
	if i < 0 {
		t.Fatalf("%s is no IAM prefix", r.value)
	}
	e := event{r.selectors()[0].prefix + ".amazonaws.com", events[i].name}
	if !builtin().lookup(e).Known || others.lookup(e).Known {
		t.Error("the row changes nothing")
	}
}

// arnExamples holds, for each arn row, a resource part and its name.
var arnExamples = map[string][2]string{
	"secretsmanager:secret": {"secret:shop/db-Ab3dEf", "shop/db"},
	"logs:log-group":        {"log-group:/shop/api:*", "/shop/api"},
	"lambda:function":       {"function:resize:live", "resize"},
	"sns:topic":             {"alerts:32e103b0", "alerts"},
	"kms:alias":             {"alias/audit", "alias/audit"},
	"ssm:parameter":         {"parameter/shop/url", "/shop/url"},
	"ecs:service":           {"service/api", "api"},
}

func checkARNRule(t *testing.T, r rule, others rules) {
	t.Helper()
	s := r.selectors()[0]
	example := arnExamples[s.prefix+":"+s.glob]
	text := "arn:aws:" + s.prefix + ":eu-west-1:111111111111:" + example[0]
	right := func(a ARN, ok bool) bool { return ok && a.Kind != nil && a.Kind.Name == s.glob && a.Name == example[1] }
	if !right(ParseARN(text)) {
		t.Errorf("%s is not the %s %q", text, s.glob, example[1])
	}
	if right(parseARN(text, others.kinds)) {
		t.Error("the row changes nothing")
	}
}
