package api

import (
	"reflect"
	"slices"
	"testing"

	"acpbot/internal/model"
)

// fields visits every field that a value of some type can hold.
func fields(of reflect.Type, seen map[reflect.Type]bool, visit func(owner reflect.Type, field reflect.StructField)) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct || seen[of] {
		return
	}
	seen[of] = true
	for field := range of.Fields() {
		visit(of, field)
		fields(field.Type, seen, visit)
	}
}

// A new field that names a session, or holds a caller's environment, must say what becomes of it between machines.
func TestWhatCrossesIsTagged(t *testing.T) {
	seen := map[reflect.Type]bool{}
	for _, route := range Endpoints {
		for _, result := range []reflect.Type{route.Out, reflect.TypeFor[model.Event]()} {
			fields(result, seen, func(owner reflect.Type, field reflect.StructField) {
				names := slices.Contains([]string{"Session", "Parent", "Origin", "Schedule", "Approval"}, field.Name)
				if names && field.Type.Kind() == reflect.String && field.Tag.Get("host") != "name" && owner != reflect.TypeFor[model.ToolCall]() { // its Parent is a call
					t.Errorf(`%s.%s needs host:"name"`, owner, field.Name)
				}
			})
		}
	}
	// An action's Env is an agent's, and an MCP server's is typed out by the user.
	seen = map[reflect.Type]bool{reflect.TypeFor[model.Action](): true}
	for _, route := range Endpoints {
		fields(route.In, seen, func(owner reflect.Type, field reflect.StructField) {
			if field.Name == "Env" && field.Type.Kind() == reflect.Slice && field.Tag.Get("host") != "local" {
				t.Errorf(`%s.Env needs host:"local"`, owner)
			}
		})
	}
}

func TestQualifyReachesNestedNamesAndNoOthers(t *testing.T) {
	got := model.Event{
		Session: "fix", By: "agent:kid", Text: "fix", Decision: &model.AuditRow{By: "cli:me"},
		Approval: &model.Approval{ID: "a@local", Remember: []model.Rule{{Session: "fix"}}},
	}
	Qualify(&got, "far")
	want := model.Event{
		Session: "fix@far", By: "agent:kid@far", Text: "fix", Host: "far", Decision: &model.AuditRow{By: "cli:me", Host: "far"},
		Approval: &model.Approval{ID: "a@local@far", Host: "far", Remember: []model.Rule{{Session: "fix@far", Host: "far"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestCursors(t *testing.T) {
	for typed, want := range map[string]string{
		"7": "7", "Studio = 4, local=0": "0,studio=4", "b=2,a=1": "a=1,b=2", "": "", "-1": "", "1,2": "", "a=": "", "a=1,A=2": "",
	} {
		var cursor model.Cursor
		if err := cursor.UnmarshalText([]byte(typed)); (err != nil) != (want == "") || err == nil && cursor.String() != want {
			t.Errorf("%q: %v, %v", typed, cursor, err)
		}
	}
}
