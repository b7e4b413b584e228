package cost

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/testkit/meter"
)

const (
	day = 24 * time.Hour
	// Days is how long the jobs are metered for.
	Days = 90
	// Records names the work that records set off, among that of the jobs.
	Records = "records"
	// TrailFiles names the reading of the files that hold no change.
	TrailFiles = "trail files"
	// filesADay is how many CloudTrail writes for an account and region that is never quiet.
	filesADay = 24 * 60 / 5
)

// schedule is how often infra/schedules.tf runs each job, with an inventory set.
var schedule = map[string]time.Duration{
	"alerts": 5 * time.Minute, "states": 15 * time.Minute, "sweep": 15 * time.Minute, "seal-backlog": 20 * time.Minute,
	"seal": time.Hour, "escalate": time.Hour, "digest": time.Hour, "report": time.Hour, "coverage": day,
}

// trailRegions are those that an account has by default. A multi-region trail has a folder for each.
var trailRegions = [...]string{
	"ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2", "ca-central-1", "eu-central-1",
	"eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3", "sa-east-1", "us-east-1", "us-east-2", "us-west-1", "us-west-2",
}

// TrailFolders is how many the hub of PlayQuarter sweeps.
const TrailFolders = float64(accounts * len(trailRegions))

// A Quarter is what a hub uses in 90 days, by job.
type Quarter map[string]meter.Usage

func (q Quarter) add(name string, u meter.Usage, times int) {
	total := q[name]
	total.Add(u, times)
	q[name] = total
}

// Total adds up the jobs.
func (q Quarter) Total() (total meter.Usage) {
	for _, u := range q {
		total.Add(u, 1)
	}
	return total
}

// A sample is a run of a job that is made, and stands for so many.
type sample struct {
	job    string
	at     time.Time
	weight int
}

// samples picks the runs to make, of the 60,000 in 90 days. A run does two things: what has come up since the run before,
// which is done once however seldom the job runs, and what every run does.
//
// So a job runs three times in a row on days 0, 31 and 90. The first catches up, the second reads the first's overlap again,
// and the third stands for every run until the next three. The digest and the report have work once a week: they run each
// Monday when it is due, and again an hour later to stand for the week's other runs.
func samples(start time.Time) (all []sample) {
	stages := []time.Duration{0, 31 * day, Days * day}
	for job, period := range schedule {
		if job == "digest" || job == "report" {
			for week := range Days/7 + 1 {
				due := digest.WeekOf(start, time.UTC).Add(week).Due(time.UTC)
				if job == "report" {
					due = due.Add(-2 * time.Hour)
				}
				all = append(all, sample{job, due, 1}, sample{job, due.Add(period), int(7*day/period) - 1})
			}
			continue
		}
		for i, stage := range stages {
			at, rest := start.Add(stage), 1
			if i+1 < len(stages) {
				rest = int((stages[i+1]-stage)/period) - 2
			}
			all = append(all, sample{job, at, 1}, sample{job, at.Add(period), 1}, sample{job, at.Add(2 * period), rest})
		}
	}
	slices.SortFunc(all, func(a, b sample) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.job, b.job)) })
	return all
}

// PlayQuarter plays the mix in batches of at most so many records, and then every job for 90 days, in which its findings
// stay open. It does the same with no mix, and gives what that idle hub uses and what the mix adds to it.
func (m Mix) PlayQuarter(t testing.TB, batch int) (idle, added Quarter) {
	t.Helper()
	busy, twin := NewLocal(t, batch), NewLocal(t, batch)
	idle, added = twin.begin(func(*organisation) {}), busy.begin(func(o *organisation) { m.work(o, busy) })
	start := time.Now().Add(time.Minute) // after all that either hub has recorded, however slow the machine is
	twin.runJobs(idle, start)
	busy.runJobs(added, start)
	wantRecorded(t, busy.Ledger(busy.now), m.Applies*changesPerApply, m.Edits)
	for name, u := range idle {
		added.add(name, u, -1)
		// One run stands for hundreds, so a stray read in the twin could hide the whole bill.
		if price := added[name].Bill(MemoryMB).Dollars() * 1e6; price < -10 {
			t.Fatalf("%s cost the idle hub %.0f millionths of a dollar more than the busy one", name, -price)
		}
	}
	return idle, added
}

// begin sets a hub up, and has it do some work.
func (d *Local) begin(work func(*organisation)) Quarter {
	o := deploy(d.t, d)
	for _, a := range o.accounts {
		for _, r := range a.resources {
			d.inventory = append(d.inventory, gjson.Get(r.fill(r.attributes, r.setting, ""), "arn").Str)
		}
		// The ledger notes each day on which it hears from a place, whether or not anything changes there.
		for _, call := range []string{"DescribeLogGroups", "CreateLogStream"} {
			records := []string{o.noise(a, "eu-west-1", call), o.noise(a, "us-east-1", call)}
			d.Deliver(records)
			d.Sweep(records)
		}
		for _, region := range trailRegions {
			d.put(fmt.Sprintf("trail/AWSLogs/%s/CloudTrail/%s/2000/01/01/first.json.gz", a.id, region), nil)
		}
	}
	// Some searches go further in a ledger that has no changes at all, which would flatter the other hub.
	stray := &resource{kind: role, account: o.accounts[0].id, name: "made-by-hand"}
	o.tick()
	d.Deliver([]string{o.alter(o.person(o.accounts[0], 99), stray)})
	read := func(region string) []string { return []string{o.noise(o.accounts[0], region, "DescribeLogGroups")} }
	d.Sweep(read("eu-west-2"))
	for _, job := range slices.Sorted(maps.Keys(schedule)) { // a hub's first runs are left out
		d.run(job)
	}
	d.Usage()

	q := Quarter{}
	d.Sweep(read("eu-west-2"))
	q.add(TrailFiles, d.Usage(), Days*filesADay*len(trailRegions)*len(o.accounts))
	d.Sweep(read("eu-west-3")) // a day's first file is noted, and so there is a seal to make
	work(o)
	q.add(Records, d.Usage(), 1)
	return q
}

func (d *Local) runJobs(q Quarter, start time.Time) {
	for _, s := range samples(start) {
		d.skipTo(s.at)
		d.run(s.job)
		usage := d.Usage()
		q.add(s.job, usage, 1)
		// A run that rewrites an item a few bytes longer does not do so every time.
		usage.Stored, usage.TableBytes, usage.IndexBytes = nil, 0, 0
		q.add(s.job, usage, s.weight-1)
	}
}
