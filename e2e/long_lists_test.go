package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// longList is several of the host's pages.
const longList = 750

// fillLists stores the session first, and then longList sessions and decisions, a second apart. The last session is first's child.
func (m machine) fillLists(from time.Time) {
	m.Helper()
	m.run("session", "new", "first")
	m.run("host", "stop")
	db, err := sqlite.OpenWriter(m.dir + "/state/acpbot.db")
	if err != nil {
		m.Fatal(err)
	}
	err = db.Run(func(tx *sqlite.Tx) error {
		for i := range longList {
			name, parent, at := fmt.Sprint("s", i), "", from.Add(time.Duration(i)*time.Second)
			if i == longList-1 {
				parent = "first"
			}
			// The rowids have gaps that are longer than a page, as after retention.
			tx.Exec(`INSERT INTO sessions (rowid, name, body)
				SELECT ?3, ?1, json_set(body, '$.name', ?1, '$.parent', ?2, '$.created', ?4) FROM sessions WHERE name = 'first'`,
				name, parent, 2+i+i/100*1000, at.Format(time.RFC3339Nano))
			row := model.AuditRow{Session: fmt.Sprint("s", i%2), Time: at, Decision: model.Allow, Turn: int64(i + 1)}
			tx.Exec("INSERT INTO audit (time, session, decision, body) VALUES (?, ?, ?, ?)", row.Time.UnixMicro(), row.Session, row.Decision, tx.Encode(row))
		}
		return nil
	})
	if err != nil || db.Close() != nil {
		m.Fatal(err)
	}
}

func TestLongListsArriveWholeAndInOrder(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.fillLists(time.Now().Add(time.Hour))

	names := m.json("session", "list").Get("#.name").Array()
	m.same(fmt.Sprint(len(names), names[:3], names[longList]), "751 [first s749 s0] s748")
	lines := strings.Split(strings.TrimSpace(m.run("session", "list")), "\n")
	m.same(len(lines), longList+2)
	m.holds(lines[2], `^└ s749 `)

	for args, want := range map[string]string{"": "750 1 750", "--session S1": "375 2 750", "-n 300": "300 451 750", "--session s0 -n 200": "200 351 749"} {
		turns := m.json(append([]string{"audit"}, strings.Fields(args)...)...).Get("#.turn").Array()
		m.same(fmt.Sprint(len(turns), turns[0], turns[len(turns)-1]), want)
	}
}

func TestLongListsOfTwoHostsAreMergedByAge(t *testing.T) {
	m, s := twoMachines(t, "")
	from := time.Now().Add(time.Hour)
	m.fillLists(from)
	s.fillLists(from.Add(time.Millisecond))
	s.run("session", "wait", "first") // which starts its host

	names := m.json("session", "list").Get("#.name").Array()
	m.same(fmt.Sprint(len(names), names[:7], names[len(names)-1]), "1502 [first s749 first@studio s749@studio s0 s0@studio s1] s748@studio")
	times := m.json("audit").Get("#.time").Array()
	m.same(len(times), 2*longList)
	m.same(slices.IsSortedFunc(times, func(a, b gjson.Result) int { return a.Time().Compare(b.Time()) }), true)

	s.wire.cutAnswersIn(50_000)
	var notes strings.Builder
	list := m.command("session", "list", "--json")
	list.Stderr = &notes
	output, err := list.Output()
	remote := len(gjson.GetBytes(output, `#(name%"*@studio")#`).Array())
	if local := len(gjson.ParseBytes(output).Array()) - remote; err != nil || !gjson.ValidBytes(output) || local != longList+1 || remote == 0 || remote > longList {
		t.Errorf("with the studio lost midway: %d local and %d remote sessions, %v", local, remote, err)
	}
	m.holds(notes.String(), "note: .*host studio")

	s.wire.set(severed)
	m.check(2, "session show s700", "s700@local or s700@studio") // the cut list has not replaced the whole one
}
