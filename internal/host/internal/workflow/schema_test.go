package workflow

import (
	"fmt"
	"strings"
	"testing"
)

func TestASchemaThatCouldHoldUpTheHostIsRefused(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat(`{"not":`, depth-1) + `{"type":"null"}` + strings.Repeat("}", depth-1)
	}
	doubling := `{"$ref":"#/$defs/0","$defs":{"20":{"type":"null"}`
	for i := range 20 {
		doubling += fmt.Sprintf(`,"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i, i+1)
	}

	for schema, want := range map[string]string{
		`{"$id":"https://example.com/s","items":{"$ref":"#/$defs/a.b~1c%20d"},"$defs":{"a.b/c d":{"type":"null"}}}`: "",
		`{"anyOf":[{"type":"null"},{"items":{"$ref":"#/anyOf/0"}}],"properties":{"$ref":{"type":"string"}}}`:        "",
		nested(maxSchemaDepth):                                    "",
		nested(maxSchemaDepth + 1):                                "nested more than 64 deep",
		`{"$ref":"#"}`:                                            "refers to itself",
		`{"$REF":"#"}`:                                            "refers to itself",
		`{"properties":{"next":{"$ref":"#"}}}`:                    "refers to itself",
		`{"$anchor":"a","$ref":"#a"}`:                             `no part "#a"`,
		`{"$ref":"https://example.com/other"}`:                    "no part",
		`{"$dynamicRef":"#"}`:                                     "not supported",
		`{"not":{"$id":"https://example.com/n"}}`:                 "not supported",
		doubling + "}}":                                           "more than 5000 parts",
		`{"title":"` + strings.Repeat("x", maxSchemaBytes) + `"}`: "longer than 64 KiB",
	} {
		_, err := parseSchema([]byte(schema))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: %v, want %q", schema, err, want)
		}
	}
}
