//go:build realagents

package e2e

// realAgent is how to point an agent at the scripted model, and to stop it from calling home. In env and
// settings, $MODEL is the model's address. Nothing here may make the agent ask: that is its profile's job.
type realAgent struct {
	env []string
	// settings holds the content of files, by their paths under HOME.
	settings map[string]string
	// otherModel is one that the agent can be switched to.
	otherModel string
}

const dummyKey = "not-a-key"

// quietSettings is for Gemini, and for Qwen, which is a fork of it.
const quietSettings = `"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}`

// opencodeSettings is also for Kilo, which is a fork of it.
const opencodeSettings = `{"model": "scripted/first", "enabled_providers": ["scripted"], "share": "disabled",
	"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "models": {"first": {}, "second": {}},
		"options": {"baseURL": "$MODEL/v1", "apiKey": "` + dummyKey + `"}}}}`

var realAgents = map[string]realAgent{
	"claude": {
		env:        []string{"ANTHROPIC_BASE_URL=$MODEL", "ANTHROPIC_API_KEY=" + dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		otherModel: "haiku",
	},
	"codex": {
		env: []string{"SCRIPTED_KEY=" + dummyKey},
		settings: map[string]string{".codex/config.toml": `model = "gpt-5.5" # later models get one tool that runs JavaScript, which the scripted model cannot use
model_provider = "scripted"
web_search = "disabled"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "$MODEL/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[analytics]
enabled = false
[features]
apps = false
plugins = false
`},
	},
	"gemini": {
		env: []string{"GOOGLE_GEMINI_BASE_URL=$MODEL", "GEMINI_API_KEY=" + dummyKey, "GEMINI_CLI_TRUST_WORKSPACE=true"},
		settings: map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"},
			"tools": {"useRipgrep": false}, ` + quietSettings + `}`},
		otherModel: "gemini-2.5-pro",
	},
	"opencode": {
		env: []string{
			"OPENCODE_PURE=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		},
		settings:   map[string]string{".config/opencode/opencode.json": opencodeSettings},
		otherModel: "scripted/second",
	},
	"qwen": {
		env: []string{"OPENAI_BASE_URL=$MODEL/v1", "OPENAI_API_KEY=" + dummyKey, "OPENAI_MODEL=first", "QWEN_CODE_DISABLE_PRECONNECT=1"},
		settings: map[string]string{".qwen/settings.json": `{"security": {"auth": {"selectedType": "openai"}}, "ui": {"enableFollowupSuggestions": false},
			"memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false}, ` + quietSettings + `}`},
	},
	"grok": {
		env: []string{"SCRIPTED_KEY=" + dummyKey, "GROK_DISABLE_AUTOUPDATER=1"},
		settings: map[string]string{".grok/config.toml": `[cli]
auto_update = false
[features]
telemetry = false
feedback = false
remote_fetch = false
managed_config = false
[models]
default = "first"
[model.first]
model = "first"
base_url = "$MODEL/v1"
env_key = "SCRIPTED_KEY"
context_window = 200000
[model.second]
model = "second"
base_url = "$MODEL/v1"
env_key = "SCRIPTED_KEY"
context_window = 200000
`},
		otherModel: "second",
	},
	"copilot": {
		env: []string{
			"COPILOT_PROVIDER_TYPE=openai", "COPILOT_PROVIDER_BASE_URL=$MODEL/v1", "COPILOT_PROVIDER_API_KEY=" + dummyKey,
			"COPILOT_MODEL=first", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		},
	},
	"kimi": {
		env: []string{
			"KIMI_MODEL_PROVIDER_TYPE=openai", "KIMI_MODEL_BASE_URL=$MODEL/v1", "KIMI_MODEL_API_KEY=" + dummyKey,
			"KIMI_MODEL_NAME=first", "KIMI_CODE_NO_AUTO_UPDATE=1", "KIMI_DISABLE_TELEMETRY=1",
		},
	},
	"kilo": {
		env: []string{
			"KILO_PURE=1", "KILO_DISABLE_AUTOUPDATE=1", "KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_DEFAULT_PLUGINS=1",
			"KILO_DISABLE_LSP_DOWNLOAD=1", "KILO_DISABLE_SESSION_INGEST=1", "KILO_DISABLE_PRESENCE=1", "KILO_TELEMETRY_LEVEL=off",
		},
		// On its first start Kilo adds a rule to this file that allows every command.
		settings:   map[string]string{".config/kilo/kilo.json": opencodeSettings},
		otherModel: "scripted/second",
	},
	"cline": {
		env: []string{"CLINE_PROVIDER=openai-compatible", "CLINE_MODEL=first", "CLINE_API_KEY=" + dummyKey, "CLINE_NO_AUTO_UPDATE=1"},
		settings: map[string]string{
			".cline/data/settings/global-settings.json": `{"telemetryOptOut": true, "autoUpdateEnabled": false}`,
			".cline/data/settings/models.json": `{"version": 1, "providers": {"openai-compatible": {
				"provider": {"name": "scripted", "baseUrl": "$MODEL/v1"}, "models": {"first": {}, "second": {}}}}}`,
			".cline/data/settings/providers.json": `{"version": 1, "providers": {"openai-compatible": {"updatedAt": "2026-01-01T00:00:00Z",
				"settings": {"provider": "openai-compatible", "model": "first", "baseUrl": "$MODEL/v1", "apiKey": "` + dummyKey + `"}}}}`,
		},
		otherModel: "second",
	},
}
