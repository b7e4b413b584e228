// Package origin says who made a call, and through what.
//
// Trust comes only from what AWS asserts: the role, and the records that issued its session.
// What the caller chooses, such as the user agent, can name a channel or forfeit trust, but never earn it.
package origin

import (
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// Origin is how a change came in.
type Origin string

// The origins: three governed, four out of band.
const (
	Pipeline   Origin = "pipeline"
	Automation Origin = "automation"
	Service    Origin = "service"
	Console    Origin = "console"
	CLI        Origin = "cli"
	IaC        Origin = "iac"
	SDK        Origin = "sdk"
)

// OutOfBand reports whether the origin bypasses governance.
func (o Origin) OutOfBand() bool { return o == Console || o == CLI || o == IaC || o == SDK }

// Actor is who made a call.
type Actor struct {
	Name   string `json:"name"` // the person where the records tell; else the pipeline, role or service
	ARN    string `json:"arn"`
	Role   string `json:"role,omitempty"` // the role's ARN, with its path
	Person bool   `json:"person"`
	Root   bool   `json:"root,omitzero"`
}

// Verdict is the origin of one record.
type Verdict struct {
	Origin     Origin
	Actor      Actor
	Tool       string   // "CloudShell", "Terraform", "Amazon Q": the channel, where it is known
	Pipeline   string   // the configured pipeline, when Origin is Pipeline
	Tied       []string // other pipelines that fit as well, as when they share a role and the session is unknown
	Automation string   // the configured automation, when Origin is Automation
	Run        Run
	Unverified bool // assumed_by is set, and the chain neither confirms nor overturns
	Reasons    []string
	// Awaits lists the keys of sessions whose arrival, or a fuller copy of which, could alter this verdict.
	// The ledger writes a row for each, so it is empty unless that is really so.
	Awaits []string
}

func (v *Verdict) because(format string, args ...any) {
	v.Reasons = append(v.Reasons, fmt.Sprintf(format, args...))
}

// Of gives the verdict on any record, reads included. sessions may be nil.
//
// It asks sessions only for keys that it would await, so a verdict that is made again
// whenever an awaited session arrives does not depend on the order of the records.
func Of(r *cloudtrail.Record, cfg *config.Config, sessions Sessions) Verdict {
	who := callerOf(&r.Identity)
	via := channelOf(r, who)
	v := Verdict{Actor: Actor{Name: who.Name, ARN: r.Identity.ARN, Role: who.Role}, Tool: via.tool}
	if who.Kind == awsService || who.Kind == linkedRole {
		v.byService(r, who, "")
		return v
	}

	pipelines, automation := configured(cfg, who.Role)
	var behind chain
	if len(pipelines) > 0 || automation == nil && mayHidePerson(r, who) || isPreset(automation) && !isPod(r) {
		behind = follow(who, r.Time, sessions)
		v.Awaits, v.Run = behind.awaits, sourceOf(behind.subject())
	}

	switch {
	case v.byPipeline(r, pipelines, who, via, behind):
	case len(pipelines) == 0 && v.byAutomation(automation, who, via, behind):
	default:
		if why := actsAlone(r, who, via, behind); why != "" && len(pipelines) == 0 {
			v.byService(r, who, why)
			return v
		}
		v.Origin = via.origin
		if len(pipelines) == 0 && automation == nil {
			v.Reasons = append(v.Reasons, untrusted(cfg, who))
		}
		v.Reasons = append(v.Reasons, via.reason)
	}
	v.name(who, behind, len(pipelines) > 0 || automation != nil)
	return v
}

// RoleOf gives the ARN of the role under which a call was made, or "".
func RoleOf(r *cloudtrail.Record) string { return callerOf(&r.Identity).Role }

// SenderOf gives the host of the AWS service that sent a call, or "". The caller cannot choose it.
func SenderOf(r *cloudtrail.Record) string { return strings.TrimSuffix(invoker(r), ".cn") }

// mayHidePerson reports whether the records that issued an unconfigured role's session are worth waiting for.
// The hints that say no are the caller's to choose, but all they can cost is a name.
func mayHidePerson(r *cloudtrail.Record, who Caller) bool {
	return who.Kind == role && who.SourceIdentity == "" && r.Type != serviceEvent &&
		!isInstanceID(who.Session) &&
		!strings.Contains(r.UserAgent, "exec-env/AWS_Lambda") &&
		!isPod(r)
}

// isPod reports whether AWS issued the credentials to a service account of an EKS cluster.
func isPod(r *cloudtrail.Record) bool {
	return strings.Contains(string(r.Identity.SessionContext.WebIdentity), "oidc.eks.")
}

func isInstanceID(session string) bool {
	id, ok := strings.CutPrefix(session, "i-")
	return ok && len(id) >= 8 && strings.Trim(id, "0123456789abcdef") == ""
}

// name names the actor by the best evidence there is: what AWS asserts, then what the caller declared.
func (v *Verdict) name(who Caller, behind chain, configured bool) {
	person := func(name string) { v.Actor.Name, v.Actor.Person = name, true }
	first, byHand := behind.first(), v.Origin == Console || v.Tool == cloudShell
	switch {
	case who.Kind == root && who.SourceIdentity != "":
		person(who.SourceIdentity)
		v.because("the session's source identity is %s", who.SourceIdentity)
	case who.isPerson():
		person(who.Name)
	case first.isPerson():
		person(first.Name)
		v.because("the session goes back to %s", first)
	case who.SourceIdentity != "":
		person(who.SourceIdentity)
		v.because("the session's source identity is %s", who.SourceIdentity)
	case v.Origin == Pipeline:
		v.Actor.Name = v.Pipeline
	case v.Origin == Automation:
		v.Actor.Name = v.Automation
	case isEmail(who.Session), isChatSession(who.Session), byHand && !configured && who.Session != "":
		person(who.Session)
		v.because("only the session's name, which its opener chose, says that this is %s", who.Session)
	default:
		v.Actor.Person = byHand
		if !configured && first.Kind != "" {
			v.because("the session goes back to %s", first)
		}
	}
	v.Actor.Root = who.Kind == root
}
