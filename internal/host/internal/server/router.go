package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"

	"acpbot/internal/api"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/sys/jsonarray"
	"acpbot/internal/sys/tunnel"
	"acpbot/internal/sys/workspace"
)

// maxBody leaves room for the longest prompt with every byte escaped.
const maxBody = 64 << 20

// router gives each route of package api its handler, and holds it to its traits.
type router struct {
	configFile string
	config     *config.Source
	// local has every route, and remote those that other machines may call.
	local, remote *http.ServeMux
}

func newRouter(configFile string, source *config.Source) *router {
	r := &router{configFile: configFile, config: source, local: http.NewServeMux(), remote: http.NewServeMux()}
	r.local.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) { fail(w, otherVersion(request)) })
	r.remote.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		refusal := model.Errorf(model.CodeForbidden, "acpbot %s does not serve %s %s to other machines",
			model.Version(), request.Method, model.Head(request.URL.Path, 200))
		fail(w, refusal.Fix("do it on that machine"))
	})
	return r
}

// call is one request, as its handler sees it. It is done when the client has gone.
type call struct {
	context.Context //nolint:containedctx // a call is the request's context
	request         *http.Request
	// response is for a handler that sends more than its result.
	response http.ResponseWriter
}

// name and id are the wildcards of the route's path.
func (c call) name() string { return c.request.PathValue("name") }
func (c call) id() string   { return c.request.PathValue("id") }

// by is who makes the call, for the audit log.
func (c call) by() model.Actor { return person(c.request) }

// handle serves a route. The result is sent as JSON, unless it is a Stream, which the handler has written itself.
func handle[In, Out any](r *router, route api.Route[In, Out], serve func(call, In) (Out, error)) {
	register(r, route, func(c call, in In) error {
		result, err := serve(c, in)
		if _, streamed := any(result).(api.Stream); err == nil && !streamed {
			c.response.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(c.response).Encode(result) // fails only if the client has gone
		}
		return err
	})
}

// handlePages serves a list that may be long, or slow to come. It is one JSON array, which is sent a page at a time.
func handlePages[In, T any](r *router, route api.Route[In, model.List[T]], serve func(call, In) iter.Seq2[[]T, error]) {
	register(r, route, func(c call, in In) error {
		c.response.Header().Set("Content-Type", "application/json")
		array := jsonarray.NewWriter(c.response, func(w io.Writer, item T) error { return json.NewEncoder(w).Encode(item) })
		for page, err := range serve(c, in) {
			if err != nil && !array.Begun() {
				return err
			}
			if err != nil || array.Add(page...) != nil || http.NewResponseController(c.response).Flush() != nil {
				panic(http.ErrAbortHandler) // which cuts the connection, so that a part is not taken for the whole
			}
		}
		_ = array.Close()
		return nil
	})
}

func register[In, Out any](r *router, route api.Route[In, Out], serve func(call, In) error) {
	handler := func(w http.ResponseWriter, request *http.Request) {
		var in In
		err := cmp.Or(r.checkConfig(route.Endpoint, request), readInput(request, &in))
		if err == nil {
			err = serve(call{request.Context(), request, w}, in)
		}
		if err != nil {
			fail(w, err)
		}
	}

	r.local.HandleFunc(route.Pattern(), handler)
	if route.Has(api.Remote) {
		r.remote.HandleFunc(route.Pattern(), handler)
	}
}

// checkConfig refuses a caller who believes that other rules are in force than the host's.
// It also refuses an edit while the file is lost, since a new one would replace the rules that are being kept.
func (r *router) checkConfig(route api.Endpoint, request *http.Request) error {
	if !route.Has(api.ReadsConfig | api.EditsConfig) {
		return nil
	}
	theirs, _ := url.PathUnescape(request.Header.Get(api.HeaderConfig))
	if theirs != "" && workspace.Resolve(theirs) != workspace.Resolve(r.configFile) {
		return model.Errorf(model.CodeConfig, "the running host reads %s, not %s", r.configFile, theirs).
			Fix("run `acpbot host stop` first, or give each config file its own state_dir")
	}
	if route.Has(api.EditsConfig) {
		return r.config.Problem()
	}
	return nil
}

func readInput[In any](request *http.Request, in *In) error {
	switch in := any(in).(type) {
	case *api.None:
		return nil
	case api.QueryParser:
		return in.Parse(request.URL.Query())
	}
	return readBody(request, in)
}

// readBody refuses a field that it does not know: from a newer client, that could be a restriction it would ignore.
func readBody[In any](request *http.Request, in *In) error {
	if request.ContentLength > maxBody {
		return model.Errorf(model.CodeUsage, "the request's body is larger than %d MiB", maxBody>>20)
	}
	decoder := json.NewDecoder(http.MaxBytesReader(nil, request.Body, maxBody))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(in); err != nil && !errors.Is(err, io.EOF) {
		if version := request.Header.Get(api.HeaderVersion); version != "" && version != model.Version() {
			return otherVersion(request)
		}
		return model.Errorf(model.CodeUsage, "the request's body is not valid: %v", err)
	}

	if tunnel.TokenOf(request) != "" {
		api.Localize(in)
	}
	return nil
}

func otherVersion(r *http.Request) error {
	return model.Errorf(model.CodeVersion, "the running host is acpbot %s (API version %d), and cannot serve %s %s for a client of version %s",
		model.Version(), api.Revision, r.Method, r.URL.Path, cmp.Or(r.Header.Get(api.HeaderVersion), "unknown")).
		Fix("%s", api.ReplaceHost)
}

var statusOf = map[model.Code]int{
	model.CodeUsage:     http.StatusBadRequest,
	model.CodeNotFound:  http.StatusNotFound,
	model.CodeVersion:   http.StatusNotFound,
	model.CodeConflict:  http.StatusConflict,
	model.CodeConfig:    http.StatusConflict,
	model.CodeForbidden: http.StatusForbidden,
	model.CodeStorage:   http.StatusInsufficientStorage,
}

func fail(w http.ResponseWriter, err error) {
	failure := model.AsError(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(statusOf[failure.Code], http.StatusInternalServerError))
	_ = json.NewEncoder(w).Encode(api.Failure{Error: failure})
}
