package controllers

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-addon/berth/internal/execute"
)

// No metric has a label per cluster, so their number does not grow with the fleet.
var (
	installsMetric = prometheus.NewDesc("berth_installs",
		"Installations by the state that the console shows, and its reason.", []string{"addon", "state", "reason"}, nil)
	transitionMetric = prometheus.NewDesc("berth_oldest_transition_seconds",
		"Age of the oldest unfinished install, upgrade, move, takeover or cleanup.", []string{"addon"}, nil)
	unprotectedMetric = prometheus.NewDesc("berth_unprotected_namespaces",
		"Inherited namespaces that their work would still delete.", []string{"addon"}, nil)
)

type counters struct {
	verdicts, renderErrors, writes *prometheus.CounterVec
}

func newCounters() counters {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return counters{
		verdicts:     counter("berth_cleanup_verdicts_total", "Namespaces that were deleted or kept, by reason.", "addon", "verdict", "reason"),
		renderErrors: counter("berth_render_errors_total", "Times that an installation began to fail to render.", "addon"),
		writes:       counter("berth_writes_total", "Successful writes to works and addons.", "addon", "resource", "verb"),
	}
}

func (c counters) count(addon string, done execute.Result) {
	for _, step := range done.Done {
		c.writes.WithLabelValues(addon, "manifestworks", string(step.Verb)).Inc()
		if v := step.Verdict; v != nil {
			c.verdicts.WithLabelValues(addon, map[bool]string{true: "deleted", false: "kept"}[v.Delete], string(v.Reason)).Inc()
		}
	}
	if done.Annotated {
		c.writes.WithLabelValues(addon, "managedclusteraddons", "update").Inc()
	}
	if done.Reported {
		c.writes.WithLabelValues(addon, "managedclusteraddons/status", "patch").Inc()
	}
}

// Describe implements prometheus.Collector.
func (l *ledger) Describe(out chan<- *prometheus.Desc) {
	out <- installsMetric
	out <- transitionMetric
	out <- unprotectedMetric
	for _, counter := range []prometheus.Collector{l.verdicts, l.renderErrors, l.writes} {
		counter.Describe(out)
	}
}

// Collect implements prometheus.Collector.
func (l *ledger) Collect(out chan<- prometheus.Metric) {
	installs, oldest, unprotected := map[[3]string]float64{}, map[string]float64{}, map[string]float64{}
	addons := sets.New(l.addons...)
	l.mu.Lock()
	for key, e := range l.entries {
		addons.Insert(key.Addon)
		installs[[3]string{key.Addon, string(e.Report.State), string(e.Report.Reason)}]++
		unprotected[key.Addon] += float64(e.Report.Unprotected)
		if began := e.Report.Transition; !began.IsZero() {
			oldest[key.Addon] = max(oldest[key.Addon], time.Since(began).Seconds())
		}
	}
	l.mu.Unlock()

	for labels, count := range installs {
		out <- prometheus.MustNewConstMetric(installsMetric, prometheus.GaugeValue, count, labels[:]...)
	}
	for addon := range addons {
		out <- prometheus.MustNewConstMetric(transitionMetric, prometheus.GaugeValue, oldest[addon], addon)
		out <- prometheus.MustNewConstMetric(unprotectedMetric, prometheus.GaugeValue, unprotected[addon], addon)
	}
	for _, counter := range []prometheus.Collector{l.verdicts, l.renderErrors, l.writes} {
		counter.Collect(out)
	}
}
