package telegram

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"acpbot/internal/config"
)

func TestFailuresNeverHoldTheToken(t *testing.T) {
	for name, reply := range map[string]http.HandlerFunc{
		"reset":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"echoed": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.Path, http.StatusBadGateway) },
		"escaped": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, url.QueryEscape(r.URL.Path), http.StatusBadGateway)
		},
		"refused": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"ok":false,"error_code":401,"description":"12:hush"}`)
		},
	} {
		server := httptest.NewServer(reply)
		if _, err := Check(t.Context(), config.Telegram{APIURL: server.URL}, "12:hush"); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", name, err)
		}
		server.Close()
	}
}

func TestOnlyTheBotsOwnFolderIsReadFromDisk(t *testing.T) {
	b, dir := slowBot(t, 0, 0), t.TempDir()
	own := filepath.Join(dir, string(b.token))
	err := errors.Join(os.Mkdir(own, 0o700), os.WriteFile(own+"/file", []byte("x"), 0o600),
		os.WriteFile(dir+"/other", []byte("x"), 0o600), os.Symlink(dir+"/other", own+"/link"))
	if err != nil {
		t.Fatal(err)
	}
	for path, readable := range map[string]bool{own + "/file": true, dir + "/other": false, own + "/../other": false, own + "/link": false} {
		if err := b.copyLocal(path, io.Discard); (err == nil) != readable || strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
