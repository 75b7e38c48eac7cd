package findings

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

// managesObjects matches the calls that are collective, but are made for what they create and not to move data.
var managesObjects = regexp.MustCompile(`^MPI_((Comm|Cart|Graph|Dist_graph|Intercomm)_|Win_(create|allocate|free))`)

// A traffic is all the calls of one purpose.
type traffic struct {
	// work is their time besides waiting, and started counts the messages or collectives of each.
	work, started byStack
	calls, bytes  int64
}

// transfers finds time in MPI that is no waiting, by what it is spent on.
func (x *examination) transfers() {
	for p, t := range x.trafficByPurpose() {
		own := x.losses.open(func(l *loss) bool { _, chosen := t.work[l.Stack]; return chosen })
		// Ranks never arrive quite together, so waiting that is about as short as the calls themselves goes with them.
		jitter := x.losses.ofKind(delayed).open(func(l *loss) bool {
			_, counted := t.work[l.Stack]
			return t.work[l.victim] > 0 && !counted
		})
		work := own.ofKind(communicating).sum()
		if jitter.sum() <= 2*work {
			own = append(own, jitter...)
		}
		if purpose(p) != emptyPolls && x.reaches(work, notable) && x.reaches(own.sum(), large) {
			x.accuseTraffic(purpose(p), t, own, work)
		}
	}
}

// trafficByPurpose gives each stack wholly to the purpose that has most of its time.
func (x *examination) trafficByPurpose() (all [purposes]traffic) {
	works := map[experiment.StackID][purposes]time.Duration{}
	for place, c := range x.calls {
		sums := works[place.Stack]
		for p := range sums {
			sums[p] += c.work[p]
		}
		works[place.Stack] = sums
	}
	for p := range all {
		all[p].work, all[p].started = byStack{}, byStack{}
	}
	for place, c := range x.calls {
		sums := works[place.Stack]
		p := purpose(slices.Index(sums[:], slices.Max(sums[:])))
		if sums[p] == 0 && c.started > 0 { // A simulated send may take no time at all.
			if p = smallMessages; c.bytes > smallBytes*c.started {
				p = largeTransfers
			}
		}
		if place.Stack != 0 && managesObjects.MatchString(x.Leaf(place.Stack)[0].Function) {
			p = otherCalls
		}
		t := &all[p]
		t.work[place.Stack] += c.busy - c.waited
		t.started[place.Stack] += time.Duration(c.started)
		t.calls, t.bytes = t.calls+c.count, t.bytes+c.bytes
	}
	return all
}

func (x *examination) accuseTraffic(p purpose, t traffic, own losses, work time.Duration) {
	const many = 100 // for each rank
	count, places := int64(t.started.sum()), t.work
	if p != otherCalls && p != largeTransfers && count < many*int64(len(own.ranks()))/2 || count == 0 {
		p = otherCalls
	} else if p == smallMessages {
		places = t.started
	}
	site, share := x.mainSite(places)
	bound := x.pathTime(func(stack experiment.StackID) bool { _, chosen := t.work[stack]; return chosen })
	f := Finding{
		Subject: x.callerOf(places), AtMost: true, Gain: bound, Commands: "-callsites",
		Evidence: []string{fmt.Sprintf("These calls take a total of %s besides waiting. With the waiting that they cause, that is %s.", words.Duration(work), x.shareText(own.sum()))},
		trials:   []whatif.Trial{{}}, price: func(f *Finding, ideal []time.Duration) { f.Gain = min(bound, ideal[0]) },
	}
	where, size := "in "+site, words.Bytes(t.bytes/max(count, 1))
	if share < 99.5 {
		where = fmt.Sprintf("%.0f%% %s", share, where)
	}
	switch p {
	case smallMessages:
		f.Kind, f.Text = "tiny_messages", fmt.Sprintf("The ranks send %s, of %s on average, %s", counted(count, "small message"), size, where)
		f.Advice = "Pack what goes to one rank into fewer, larger messages."
	case smallCollectives:
		f.Kind, f.Text = "small_collectives", fmt.Sprintf("Each rank calls %s, of %s on average, %s", counted(count/int64(len(own.ranks())), "small collective"), size, where)
		f.Advice = "Combine neighbouring collectives into one on an array, call them less often, or overlap them with work (MPI_Iallreduce)."
	case largeTransfers:
		f.Kind, f.Text = "bandwidth", fmt.Sprintf("Bandwidth limits the run: it moves %s in pieces of %s, %s", words.Bytes(t.bytes), size, where)
		f.Advice = "Divide the problem so that less data moves, overlap the transfers with computing, or put the ranks that exchange most on one host."
		if delay := own.ofKind(delayed); 2*delay.sum() > work && x.mannerOfWaiting(delay.victims()) == heldSends {
			f.Text = fmt.Sprintf("Transfers wait for each other: the run moves %s in pieces of %s, %s", words.Bytes(t.bytes), size, where)
			f.Evidence = append(f.Evidence, heldSends)
			f.Advice = "Start the transfers together (MPI_Irecv and MPI_Isend, MPI_Sendrecv, or a collective), or send less data."
		}
	default:
		f.Kind, f.Text = "costly_calls", fmt.Sprintf("%s take long although they move little data, %s", counted(t.calls, "MPI call"), where)
		f.Advice, f.trials, f.price = "Make these calls less often.", nil, nil
		if managesObjects.MatchString(site) {
			f.Advice = "Make these calls less often, by keeping what they create for the next time."
		}
	}
	if s := x.subjectOf(places, x.besides(t.work), nearlyAsPure); !s.general && s.Name() != f.Subject && s.owner != unnamed && s.depth > 1 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%.0f%% of that is under %s.", percent(s.fault.sum(), places.sum()), x.nameOf(s)))
	}
	x.report(f, own)
}
