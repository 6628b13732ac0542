package client

import (
	"cmp"
	"context"
	"strings"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// split takes the host off a name. It returns no host for a bare name that must be looked for.
func (f *Fleet) split(typed string) (conn *Conn, name string, err error) {
	name, host := model.SplitHost(typed)
	hasRemotes := len(f.currentRemotes()) > 0
	switch {
	case name != typed && (hasRemotes || strings.EqualFold(host, model.LocalHost)):
		conn, err = f.Conn(host)
		return conn, name, err
	case !hasRemotes || f.alone || !f.Search || typed == "":
		return f.home, typed, nil
	}
	return nil, typed, nil
}

// find returns the host of something, and its name there. What no host has is the local one's to refuse or to make.
func (f *Fleet) find(ctx context.Context, k kind, typed string) (*Conn, string, error) {
	conn, name, err := f.split(typed)
	if conn == nil && err == nil {
		conn, err = f.search(ctx, k, name)
	}
	return cmp.Or(conn, f.local), name, err
}

// scope returns the hosts that a list for a session, or for all, comes from, and the session's name on them.
func (f *Fleet) scope(ctx context.Context, session string) ([]*Conn, string, error) {
	if session == "" {
		return f.Conns(), "", nil
	}
	conn, name, err := f.split(session)
	if conn == nil && err == nil {
		conn, err = f.search(ctx, sessionKind, name)
	}
	if conn == nil { // it may be yet to come, or have left an audit log
		return f.Conns(), name, err
	}
	return []*Conn{conn}, name, err
}

// Place returns the host that a spec leads to, and makes the spec one for that host.
func (f *Fleet) Place(ctx context.Context, spec *model.SessionSpec) (*Conn, error) {
	conn, err := f.hostFor(ctx, spec)
	if err == nil && conn.remote != nil && len(spec.Dirs) > 0 {
		return nil, model.Errorf(model.CodeUsage, "a session on the host %s cannot work in folders of this machine", conn.Host()).
			Fix("add its further directories on that machine")
	}
	return conn, err
}

func (f *Fleet) hostFor(ctx context.Context, spec *model.SessionSpec) (*Conn, error) {
	typed := spec.Name
	conn, name, err := f.split(typed)
	if err != nil {
		return nil, err
	}
	spec.Name = name

	if repo, err := f.config().FindRepo(spec.Repo); err == nil {
		home, err := f.placeInRepo(repo, spec)
		if err == nil && name != typed && conn.Host() != home.Host() {
			return nil, model.Errorf(model.CodeUsage, "repo %s is on the host %s, so session %s cannot work in it", repo, typedName(home), typed)
		}
		return home, err
	}
	if conn != nil {
		return conn, nil
	}

	conn, err = f.search(ctx, sessionKind, name)
	if conn != nil && conn.remote != nil && spec.Cwd != "" { // that is a path on this machine
		return nil, ambiguous(sessionKind, name, f.local, conn)
	}
	return cmp.Or(conn, f.local), err
}

// placeInRepo returns a repo's host. A remote one does not know the repo's name, so it is given the path.
func (f *Fleet) placeInRepo(name string, spec *model.SessionSpec) (*Conn, error) {
	repo := f.config().Repos[name]
	conn, err := f.Conn(repo.Host)
	if err != nil {
		return nil, model.Errorf(model.CodeConfig, "repo %s is on the host %q, which is not under [hosts]", name, repo.Host).
			Fix("add it with `acpbot host add`")
	}
	if conn.remote != nil {
		spec.Repo, spec.Cwd = "", repo.Path
	}
	return conn, nil
}

func typedName(conn *Conn) string { return cmp.Or(conn.Host(), model.LocalHost) }

// callOn makes a call about one thing on its host.
func callOn[In, Out any](ctx context.Context, f *Fleet, k kind, typed string, route api.Route[In, Out], in In) (result Out, err error) {
	conn, name, err := f.find(ctx, k, typed)
	if err != nil {
		return result, err
	}
	return call(ctx, conn, route, in, name)
}

// waitOn is callOn for a wait, which outlasts a remote host's absence.
func waitOn[Out any](ctx context.Context, f *Fleet, k kind, typed string, route api.Route[api.WaitQuery, Out]) (result Out, err error) {
	conn, name, err := f.find(ctx, k, typed)
	if err != nil {
		return result, err
	}
	result, _, err = repeatOverBreak(ctx, forever, func() (Out, error) { return call(ctx, conn, route, api.WaitQuery{Wait: true}, name) })
	return result, err
}

// callAt makes a call on the host that where, which is part of in, leads to.
func callAt[In, Out any](ctx context.Context, f *Fleet, route api.Route[In, Out], in *In, where *model.SessionSpec) (result Out, err error) {
	conn, err := f.Place(ctx, where)
	if err != nil {
		return result, err
	}
	return call(ctx, conn, route, *in)
}
