// Package sensitive knows by name the files that hold secrets, and those that run code later.
// Policy asks about them, and the sandbox hides the first kind and keeps the second from being changed.
package sensitive

import (
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/sys/workspace"
)

var (
	// secretPlaces are folders and files, matched by whole names anywhere in a path.
	secretPlaces = strings.Fields(`.ssh .gnupg .aws .azure .kube .password-store .config/gcloud .config/gh .config/op
		.docker/config.json .local/share/keyrings library/keychains .cargo/credentials.toml .codex/auth.json
		.local/share/opencode/auth.json .local/share/kilo/auth.json .grok/auth.json .kimi-code/credentials
		.copilot/config.json .cline/data/settings/providers.json .cline/data/secrets.json etc/shadow`)
	secretNames = strings.Fields(`.env .envrc .netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .htpasswd .vault-token
		.dev.vars .credentials.json .claude.json .bash_history .zsh_history credentials.json oauth_creds.json
		secrets.json secrets.yaml secrets.yml secrets.toml id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk`)
	secretEndings = strings.Fields(".env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .tfstate .tfvars")
	sampleEndings = strings.Fields(".example .sample .template .dist")

	// laterPlaces hold code, or settings that name code, which git, an agent, an editor or a shell runs unasked.
	laterPlaces = strings.Fields(`.gitconfig .config/git .githooks .husky .pre-commit-config.yaml .acpbot
		.agents .claude .claude.json .codex .gemini .qwen .opencode opencode.json opencode.jsonc .config/opencode .cursor .mcp.json
		.grok .kimi-code .copilot .github/hooks .github/copilot .github/extensions .github/agents .github/mcp.json .github/lsp.json
		.kilo .kilocode .kilocodemodes kilo.json kilo.jsonc .config/kilo .cline .clinerules/hooks
		.vscode .envrc .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish
		.config/systemd .config/autostart library/launchagents`)
)

// SecretPlaces lists the folders and files that hold secrets, by their paths from a home folder.
func SecretPlaces() []string { return slices.Clone(secretPlaces) }

// SecretNames lists the names of files that hold secrets wherever they are.
func SecretNames() []string { return slices.Clone(secretNames) }

// LaterPlaces lists the folders and files that run code later, apart from git's own, by their paths from a project or a home folder.
func LaterPlaces() []string { return slices.Clone(laterPlaces) }

// IsSecret reports whether a path may hold secrets.
func IsSecret(path string) bool {
	path = workspace.Fold(path)
	return inPlaces(secretPlaces, path) || HasSecretName(path)
}

// IsSecretPlace reports whether a path is one of the SecretPlaces itself. It is asked of every file in a workspace, so it is exact in case.
func IsSecretPlace(path string) bool {
	return slices.ContainsFunc(secretPlaces, func(place string) bool {
		above, found := strings.CutSuffix(path, place)
		return found && strings.HasSuffix(above, "/")
	})
}

// IsLaterPlace reports whether a name is one of the LaterPlaces.
func IsLaterPlace(name string) bool { return slices.Contains(laterPlaces, name) }

// HasSecretName is IsSecret by a path's last name alone.
func HasSecretName(path string) bool {
	name := workspace.Fold(filepath.Base(path))
	ending := filepath.Ext(name)
	return slices.Contains(secretNames, name) || slices.Contains(secretEndings, ending) ||
		strings.HasPrefix(name, ".env.") && !slices.Contains(sampleEndings, ending)
}

// RunsLater reports whether a path may hold code that is run unasked. All of .git counts, as its
// commondir and modules lead to other config; so does HEAD, which makes any folder a repository.
func RunsLater(path string) bool {
	path = workspace.Fold(path)
	return inPlaces(laterPlaces, path) || inPlaces([]string{".git"}, path) || filepath.Base(path) == "head"
}

func inPlaces(places []string, path string) bool {
	path += "/"
	return slices.ContainsFunc(places, func(place string) bool { return strings.Contains(path, "/"+place+"/") })
}
