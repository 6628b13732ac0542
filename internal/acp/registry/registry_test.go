package registry

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const script = "#!/bin/sh\n"

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// tarOf gives each plain file the same content.
func tarOf(t *testing.T, entries ...tar.Header) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	for _, entry := range entries {
		if entry.Typeflag == 0 {
			entry.Size = int64(len(script))
		}
		if err := archive.WriteHeader(&entry); err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(archive, script[:entry.Size])
	}
	if err := cmp.Or(archive.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func zipOf(t *testing.T, names ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range names {
		file, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(file, script)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestAnArchiveStaysInItsFolder(t *testing.T) {
	file := func(name string) tar.Header { return tar.Header{Name: name} }
	link := func(kind byte, name, to string) tar.Header {
		return tar.Header{Typeflag: kind, Name: name, Linkname: to}
	}
	program := file("./bin/agent")
	for name, c := range map[string]struct {
		archive []byte
		refusal string
	}{
		"tar":                {tarOf(t, tar.Header{Typeflag: tar.TypeDir, Name: "./"}, program), ""},
		"tar with links":     {tarOf(t, file("lib/a"), link(tar.TypeLink, "lib/b", "lib/a"), link(tar.TypeSymlink, "bin/agent", "../lib/b")), ""},
		"zip":                {zipOf(t, "bin/agent"), ""},
		"the program itself": {[]byte(script), ""},
		"a page":             {[]byte("<html>"), "not a .zip"},
		"nothing":            {nil, "not a .zip"},
		"no program":         {zipOf(t, "other"), "does not have the program"},
		"cut short":          {tarOf(t, program)[:40], "EOF"},
		"up, in a tar":       {tarOf(t, program, file("../../../out")), "outside"},
		"up, in a zip":       {zipOf(t, "bin/agent", "../../../out"), "outside"},
		"absolute":           {tarOf(t, program, file(filepath.Join(t.TempDir(), "out"))), "outside"},
		"a link out":         {tarOf(t, program, link(tar.TypeSymlink, "up", "../../.."), file("up/out")), "outside"},
		"a chain of links":   {tarOf(t, link(tar.TypeSymlink, "a", "."), link(tar.TypeSymlink, "a/b", ".."), file("b/out")), "escapes"},
		"a hard link out":    {tarOf(t, program, link(tar.TypeLink, "in", "../download")), "escapes"},
		"a pipe":             {tarOf(t, program, tar.Header{Typeflag: tar.TypeFifo, Name: "pipe"}), "not a file"},
	} {
		top := t.TempDir()
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(c.archive) })
		installer, kept := Installer{Dir: filepath.Join(top, "all", "one")}, []byte(nil)
		err := installer.Install(t.Context(), Plan{Source: Binary, From: address, program: "bin/agent"}, func(command []string) (err error) {
			kept, err = os.ReadFile(command[0])
			return err
		})

		left, _ := filepath.Glob(filepath.Join(top, "*", "*", "*"))
		beside, _ := os.ReadDir(top)
		switch {
		case c.refusal == "" && (err != nil || string(kept) != script):
			t.Errorf("%s: got %q, %v", name, kept, err)
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || left != nil || len(beside) != 1):
			t.Errorf("%s: got %v, and it left %v and %v", name, err, left, beside)
		}
	}
}

func TestAPlanIsExact(t *testing.T) {
	archive := func(fields string) string { return `"binary":{"` + Platform() + `":{` + fields + `}}` }
	const good = `"archive":"https://example.test/a.zip","cmd":"./a"`
	for distribution, want := range map[string]string{
		`"npx":{"package":"@a/b"}`:               "@a/b@1.2.3",
		`"npx":{"package":"b@^1"}`:               "b@1.2.3",
		`"npx":{"package":"b@2.0.0-rc.1"}`:       "b@2.0.0-rc.1",
		`"uvx":{"package":"b[acp]@2.0.0"}`:       "b[acp]==2.0.0",
		`"npx":{"package":"b"},` + archive(good): "b@1.2.3",
		`"npx":{"package":"b"},` + archive(good+`,"sha256":"`+strings.Repeat("A", 64)+`"`): "https://example.test/a.zip",
		`"npx":{"package":"--global"}`:                                 "not the name of one",
		`"npx":{"package":"someone/repo"}`:                             "not the name of one",
		`"uvx":{"package":"../b"}`:                                     "not the name of one",
		`"npx":{"package":"b","env":{"A=B":""}}`:                       "no valid name",
		archive(good + `,"sha256":"abc"`):                              "not a SHA-256",
		archive(`"archive":"http://example.test/a.zip","cmd":"a"`):     "no https address",
		archive(`"archive":"https://example.test/a.zip","cmd":"../a"`): "not inside",
		`"binary":{"plan9-mips":{}}`:                                   "no build",
	} {
		var entry Entry
		if err := json.Unmarshal([]byte(`{"id":"b","version":"1.2.3","distribution":{`+distribution+`}}`), &entry); err != nil {
			t.Fatal(err)
		}
		plan, err := entry.Plan()
		if err == nil && plan.From != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q and %v, want %q", distribution, plan.From, err, want)
		}
	}
}

func TestADownloadIsBounded(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"larger than the limit": func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(make([]byte, 4096))
			}
		},
		"did not come":         func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"404":                  http.NotFound,
		"too many redirects":   func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) },
		"not an https address": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "ftp://localhost", http.StatusFound) },
	} {
		source := download{what: "it", address: serve(t, handler), limit: 1 << 16, timeout: time.Minute}
		if want == "did not come" {
			source.timeout = 50 * time.Millisecond
		}
		if err := source.copyTo(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPageIsNotAList(t *testing.T) {
	for body, isList := range map[string]bool{"<html>": false, `{}`: false, "\ufeff{\"agents\":[]}\r\n": true} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		if _, err := Fetch(t.Context(), address); (err == nil) != isList {
			t.Errorf("%q: %v", body, err)
		}
	}
}
