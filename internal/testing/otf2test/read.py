"""Prints, as JSON, what python3-otf2 finds in each archive named. Fails if one breaks a rule that viewers rely on."""

import json
import sys
from collections import Counter, defaultdict

import otf2
from otf2 import events


def spell(context):
    """Returns a calling context from its root, as in main@a.c:7>MPI_Send."""
    frames = []
    while context:
        line = context.source_code_location
        frames.append(context.region.name + (f"@{line.file}:{line.line_number}" if line else ""))
        context = context.parent
    return ">".join(reversed(frames))


def words(event):
    """Returns an event's kind and fields."""
    yield type(event).__name__
    if isinstance(event, events.Metric):
        yield f"{event.metric.members[0].name}={event.values[0]}"
    for name in "region", "communicator":
        if hasattr(event, name):
            yield getattr(event, name).name
    if hasattr(event, "collective_op"):
        yield str(event.collective_op).split(".")[-1]
    for name in "receiver", "sender", "root", "msg_tag", "msg_length", "size_sent", "size_received":
        if getattr(event, name, None) not in (None, 2**32 - 1):
            yield f"{name.split('_')[-1]}={getattr(event, name)}"
    for attribute, value in (event.attributes or {}).items():
        yield spell(value) if attribute.name == "context" else f"{attribute.name}={value}"


def read(trace):
    lines, entered, now, requests, sampled = defaultdict(list), defaultdict(list), Counter(), {}, Counter()
    flows = {"Sent": defaultdict(Counter), "Received": defaultdict(Counter)}
    calls = Counter()
    starts = {events.MpiIsend: "send", events.MpiIrecvRequest: "receive", events.NonBlockingCollectiveRequest: "collective"}
    ends = {events.MpiIsendComplete: "send", events.MpiIrecv: "receive", events.NonBlockingCollectiveComplete: "collective"}
    for location, event in trace.events:
        thread, process, kind = location.name, location.group.name, type(event)
        lines[thread].append(f"{event.time / 1e6:g} " + " ".join(words(event)))
        assert now[thread] <= event.time <= trace.definitions.clock_properties.trace_length, lines[thread]
        now[thread] = event.time
        if kind is events.Enter:
            entered[thread].append(event.region)
            attributes = {attribute.name for attribute in event.attributes or {}}
            if event.region.paradigm == otf2.Paradigm.MPI and attributes == {"context"}:
                calls[event.region.name] += 1
        elif kind is events.Leave:
            assert entered[thread].pop() is event.region, lines[thread]
        elif kind is events.Metric:
            sampled[event.metric.members[0].name] += event.values[0]
        else:
            assert entered[thread][-1].paradigm == otf2.Paradigm.MPI, lines[thread]
        if kind in starts:
            assert (process, event.request_id) not in requests, lines[thread]
            requests[process, event.request_id] = starts[kind]
        elif hasattr(event, "request_id"):
            started = requests.pop((process, event.request_id))
            assert started == ends.get(kind, started), lines[thread]
        if hasattr(event, "msg_length"):
            sends = hasattr(event, "receiver")
            peer = event.communicator.location(event.receiver if sends else event.sender).group.name
            flow = flows["Sent"][f"{process}>{peer}"] if sends else flows["Received"][f"{peer}>{process}"]
            flow.update(Messages=1, Bytes=event.msg_length)
    for location in trace.definitions.locations:
        assert not entered[location.name] and len(lines[location.name]) == location.number_of_events, location.name
    comms = {comm.name: [member.group.name for member in comm.group.members] for comm in trace.definitions.comms}
    return {"Events": lines, "Comms": comms, "Calls": calls, "Sampled": sampled, "OpenRequests": len(requests), **flows}


for anchor in sys.argv[1:]:
    with otf2.reader.open(anchor) as opened:
        print(json.dumps(read(opened)))
