package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

// protocolSchema is the stable schema that the Go SDK ships.
var protocolSchema = sync.OnceValue(func() gjson.Result {
	dir, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/coder/acp-go-sdk").Output()
	if err != nil {
		panic(err)
	}
	text, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/schema/schema.json")
	if err != nil {
		panic(err)
	}
	return gjson.ParseBytes(text)
})

var resolvedSchemas sync.Map

// checkProtocol validates a method's parameters, or its result, against the schema.
func checkProtocol(method string, isResult bool, value gjson.Result) error {
	definitions, name := protocolSchema().Get("$defs"), ""
	definitions.ForEach(func(key, definition gjson.Result) bool {
		if definition.Get("x-method").Str == method && strings.HasSuffix(key.Str, "Response") == isResult {
			name = key.Str
		}
		return name == ""
	})
	if name == "" {
		return fmt.Errorf("the protocol has no %s", method)
	}

	resolved, known := resolvedSchemas.Load(name)
	if !known {
		var schema jsonschema.Schema
		err := json.Unmarshal(fmt.Appendf(nil, `{"$ref":"#/$defs/%s","$defs":%s}`, name, definitions.Raw), &schema)
		if err == nil {
			resolved, err = schema.Resolve(nil)
		}
		if err != nil {
			return err
		}
		resolvedSchemas.Store(name, resolved)
	}
	return resolved.(*jsonschema.Resolved).Validate(value.Value())
}

// editor is a client of `acpbot acp`. It checks each message that it reads against the protocol's schema.
type editor struct {
	machine
	process  *exec.Cmd
	in       io.WriteCloser
	incoming chan gjson.Result
	// seen holds what has been read, and methods those of the requests that were sent, by id.
	seen    []gjson.Result
	methods []string
	session string
}

func (m machine) openEditor(capabilities string, args ...string) *editor {
	m.Helper()
	e := &editor{machine: m, process: m.command(append([]string{"acp"}, args...)...), incoming: make(chan gjson.Result, 10_000)}
	e.in, _ = e.process.StdinPipe()
	out, _ := e.process.StdoutPipe()
	if err := e.process.Start(); err != nil {
		m.Fatal(err)
	}
	m.Cleanup(e.kill)

	go func() {
		defer close(e.incoming)
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			e.incoming <- gjson.Parse(line)
		}
	}()
	e.call("initialize", `{"protocolVersion":1,"clientCapabilities":`+capabilities+`}`)
	return e
}

func (e *editor) kill() {
	_ = e.process.Process.Kill()
	_ = e.process.Wait()
}

func (e *editor) write(format string, args ...any) { fmt.Fprintf(e.in, format+"\n", args...) }

// send makes a request, in the editor's session if its parameters have $S, and returns its id.
func (e *editor) send(method, params string) int {
	e.methods = append(e.methods, method)
	params = strings.NewReplacer("$S", `"sessionId":"`+e.session+`"`, "$W", e.dir+"/w").Replace(params)
	e.write(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, len(e.methods)-1, method, params)
	return len(e.methods) - 1
}

func (e *editor) call(method, params string) gjson.Result {
	e.Helper()
	return e.response(e.send(method, params))
}

func (e *editor) response(id int) gjson.Result {
	e.Helper()
	return e.expect(fmt.Sprintf(`^{"jsonrpc":"2.0","id":%d,"(result|error)"`, id))
}

func (e *editor) begin() {
	e.Helper()
	e.session = e.call("session/new", `{"cwd":"$W","mcpServers":[]}`).Get("result.sessionId").Str
}

func (e *editor) load(session string) {
	e.Helper()
	e.session = session
	e.same(e.call("session/load", `{$S,"cwd":"$W","mcpServers":[]}`).Get("error"), "")
}

func (e *editor) prompt(text string) int {
	quoted, _ := json.Marshal(text)
	return e.send("session/prompt", `{$S,"prompt":[{"type":"text","text":`+string(quoted)+`}]}`)
}

func (e *editor) answer(request gjson.Result, result string) {
	e.write(`{"jsonrpc":"2.0","id":%s,"result":%s}`, request.Get("id").Raw, result)
}

func (e *editor) choose(request gjson.Result, option string) {
	e.answer(request, `{"outcome":{"outcome":"selected","optionId":"`+option+`"}}`)
}

// expect reads on until a message matches.
func (e *editor) expect(pattern string) gjson.Result {
	e.Helper()
	wanted, deadline := regexp.MustCompile(pattern), time.After(patience)
	for {
		select {
		case message, open := <-e.incoming:
			if !open {
				e.Fatalf("acpbot acp ended before %s, after:\n%s", pattern, e.log())
			}
			e.seen = append(e.seen, message)
			e.check(message)
			if wanted.MatchString(message.Raw) {
				return message
			}
		case <-deadline:
			e.Fatalf("never saw %s in:\n%s", pattern, e.log())
		}
	}
}

func (e *editor) check(message gjson.Result) {
	e.Helper()
	var err error
	if method := message.Get("method").Str; method != "" {
		err = checkProtocol(method, false, message.Get("params"))
	} else if result := message.Get("result"); result.Exists() {
		err = checkProtocol(e.methods[message.Get("id").Int()], true, result)
	}
	if err != nil {
		e.Errorf("%s is not valid: %v", message.Raw, err)
	}
}

func (e *editor) log() (text string) {
	for _, message := range e.seen {
		text += strings.TrimSpace(message.Raw) + "\n"
	}
	return text
}
