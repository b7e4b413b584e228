package digest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/markdown"
)

func TestTenThousandChangesFitSlackAndStayText(t *testing.T) {
	d, cfg := digest.Crowded(t), config.Default()
	server := slacktest.New(t)
	if _, err := slack.New("xoxb-test", server.URL).Post(t.Context(), "#ops", view.Digest(d, cfg)); err != nil || view.Digest(d, cfg).Size() > 12_000 {
		t.Errorf("a message of %d bytes: %v", view.Digest(d, cfg).Size(), err)
	}
	if slices.ContainsFunc(view.Digest(d, cfg).Lines(), func(line string) bool { return strings.ContainsAny(line, "\x00\x1b") }) {
		t.Error("Slack is sent a control character")
	}
	for _, live := range []string{"<!channel>", "[x]", "http://", " | *b*", "\x1b"} {
		if strings.Contains(markdown.Digest(d, cfg), live) {
			t.Errorf("the Markdown holds %q", live)
		}
	}
}
