package heat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// An alarm scales a group when a metric of its machines passes a threshold.
type alarm struct {
	name, metric, method, comparison string
	threshold                        any // HOT
	granularity, evaluations         int64
}

// meteringName marks a group's machines, so that an alarm can find them.
func (g *group) meteringName() object {
	return call("list_join", "/", []any{&parameter{name: "OS::stack_id"}, g.resource.name})
}

// planLoadAlarms reads cpu_high and cpu_low, which are in percent of one
// processor. Ceilometer has only the nanoseconds used in each period.
func (t *translator) planLoadAlarms(g *group) {
	const period, nanosecondsPerPercent = 300, 300 * 1e9 / 100
	for _, limit := range []struct{ property, comparison string }{{"cpu_high", "gt"}, {"cpu_low", "lt"}} {
		v := g.policy.Properties[limit.property]
		if v == nil {
			continue
		}
		n := g.servers[0]
		factor := nanosecondsPerPercent * max(units(n.Capabilities["host"]["num_cpus"], 1), 1)
		a := alarm{name: limit.property, metric: "cpu", method: "rate:mean", comparison: limit.comparison, granularity: period, evaluations: 1}
		if percent, ok := plan.Amount(known(v)); ok {
			a.threshold = int64(percent * float64(factor))
		} else {
			a.threshold = obj("yaql", obj("expression", "$.data * "+strconv.FormatInt(factor, 10), "data", t.setting(n, limit.property, v)))
		}
		g.alarms = append(g.alarms, a)
	}
}

// planTriggers reads the triggers of 1.x, as Tacker writes them. own is the
// group that the policy itself makes, or nil.
func (t *translator) planTriggers(policy *plan.Group, own *group) {
	for name, trigger := range policy.Template.Triggers.All() {
		body := tosca.Metadata{YAML: trigger.YAML}
		a, understood := readTrigger(name, body)
		groups := []*group{own}
		if own == nil {
			groups = t.groupsFor(policy, body.Get("action"))
		}
		if !understood || len(groups) == 0 {
			t.note(nil, "%q of the rule %q is not watched: OpenStack can only scale machines when a measurement passes a limit.", name, policy.Name)
			continue
		}
		for _, g := range groups {
			g.alarms = append(g.alarms, a)
		}
	}
}

// groupsFor returns the groups that an action names, or else those of the
// policy's targets, or else the only one.
func (t *translator) groupsFor(policy *plan.Group, action tosca.Metadata) []*group {
	named := append(action.Keys(), action.Text())
	for _, entry := range action.List() {
		named = append(named, entry.Text())
	}
	servers := t.serversUnder(t.targets(policy))
	var byName, byTarget []*group
	for _, g := range t.groups {
		if g.policy != nil && slices.Contains(named, g.policy.Template.Name) {
			byName = append(byName, g)
		}
		if slices.ContainsFunc(servers, func(s *node) bool { return s.group == g }) {
			byTarget = append(byTarget, g)
		}
	}
	switch {
	case len(byName) > 0:
		return byName
	case len(servers) == 0 && len(t.groups) == 1:
		return t.groups
	}
	return byTarget
}

func readTrigger(name string, body tosca.Metadata) (alarm, bool) {
	condition, event := body.Get("condition"), body.Get("event_type")
	number := func(text string, otherwise int64) int64 {
		if n, err := strconv.ParseInt(strings.TrimRight(text, "sec "), 10, 64); err == nil && n > 0 {
			return n
		}
		return otherwise
	}
	a := alarm{
		name:        cleanName(name),
		metric:      cmp.Or(body.Get("metric").Text(), body.Get("meter_name").Text(), body.Get("metrics").Text(), event.Get("metric").Text(), event.Get("metrics").Text()),
		method:      cmp.Or(condition.Get("aggregation_method").Text(), condition.Get("method").Text(), "mean"),
		comparison:  condition.Get("comparison_operator").Text(),
		granularity: number(cmp.Or(condition.Get("granularity").Text(), condition.Get("period").Text()), 300),
		evaluations: number(condition.Get("evaluations").Text(), 1),
	}
	if a.method == "average" || a.method == "avg" {
		a.method = "mean"
	}
	threshold := condition.Get("threshold").Text()
	// Such as "utilization greater_than 50%".
	if words := strings.Fields(condition.Get("constraint").Text()); len(words) == 3 {
		threshold = cmp.Or(threshold, words[2])
		a.comparison = cmp.Or(a.comparison, map[string]string{"greater_than": "gt", "greater_or_equal": "ge", "less_than": "lt", "less_or_equal": "le"}[words[1]])
	}
	limit, err := strconv.ParseFloat(strings.TrimSuffix(threshold, "%"), 64)
	a.threshold = tosca.Plain(limit)
	return a, err == nil && a.metric != "" && slices.Contains([]string{"gt", "ge", "lt", "le"}, a.comparison)
}

func (t *translator) realiseAlarms(g *group) {
	n := g.servers[0]
	for _, a := range g.alarms {
		way := "scale_out"
		if strings.HasPrefix(a.comparison, "l") {
			way = "scale_in"
		}
		// With "trust+", Aodh signs in for the owner, and needs no pre-signed address.
		signal := call("list_join", "", []any{"trust+", t.part(n, way).attribute("signal_url")})
		t.define(t.another(n.name+".alarm."+a.name), n, nil, "OS::Aodh::GnocchiAggregationByResourcesAlarm", obj(
			"metric", a.metric,
			"aggregation_method", a.method,
			"granularity", a.granularity,
			"evaluation_periods", a.evaluations,
			"comparison_operator", a.comparison,
			"threshold", a.threshold,
			"resource_type", "instance",
			"query", call("list_join", "", []any{`{"=": {"server_group": "`, g.meteringName(), `"}}`}),
			"alarm_actions", []any{signal},
		))
	}
}
