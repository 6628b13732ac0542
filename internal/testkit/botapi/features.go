package botapi

import (
	"net/http"
	"strings"
)

// Feature is a part of the Bot API that an older server lacks.
type Feature string

// The features. Those that are methods have their names.
const (
	BatchDeletion Feature = "deletemessages"
	Drafts        Feature = "sendmessagedraft"
	Settings      Feature = "setmysettings"
	TopicRenaming Feature = "editforumtopic"
	TopicDeletion Feature = "deleteforumtopic"
	LocalTimes    Feature = "tg-time"
)

// Lack makes the server as old as one that has none of these features. To try one is no mistake of the bot's.
func (s *Server) Lack(features ...Feature) {
	s.change(func() {
		for _, feature := range features {
			s.lacking[feature] = true
		}
	})
}

func (s *Server) checkFeatures(req *request) *failure {
	switch {
	case s.lacking[Feature(strings.ToLower(req.method))]:
		return &failure{status: http.StatusNotFound, description: "Not Found"}
	case s.lacking[LocalTimes] && req.values["parse_mode"] != "" && strings.Contains(req.call().Text, "<tg-time"):
		return stale(`can't parse entities: Unsupported start tag "tg-time" at byte offset 0`)
	}
	return nil
}
