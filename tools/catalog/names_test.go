package main

import "testing"

func TestMatch(t *testing.T) {
	arguments := places([]*argument{
		{name: "check", form: blockForm, inner: []*argument{{name: "interval", form: numberForm}, {name: "description", form: stringForm}}},
		{name: "delay_minutes", form: numberForm},
		{name: "enable_logs", form: boolForm},
		{name: "port", form: setForm},
		{name: "root", form: blockForm, inner: []*argument{{name: "iops", form: numberForm}}},
		{name: "extra", form: blocksForm, inner: []*argument{{name: "iops", form: numberForm}}},
		{name: "size", form: numberForm},
	}, nil, maxDepth)
	for _, tc := range []struct {
		in   input
		want string
	}{
		{input{name: "CheckIntervalSeconds", form: numberForm}, "check.interval"},
		{input{name: "LogsEnabled", form: boolForm}, "enable_logs"},
		{input{name: "WidgetSize", form: numberForm}, "size"},
		{input{name: "DelaySeconds", form: numberForm}, ""}, // another unit
		{input{name: "Port", form: numberForm}, ""},         // another type
		{input{name: "Iops", form: numberForm}, ""},         // of either block
		{input{name: "Description", form: stringForm}, ""},  // of anything
	} {
		got := ""
		if p := match([]*input{&tc.in}, arguments, wordsOf("Widget"))[&tc.in]; p != nil {
			got = p.path
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.in.name, got, tc.want)
		}
	}
}
