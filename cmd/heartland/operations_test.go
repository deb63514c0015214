package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const operations = "../../docs/operations/"

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	check(t, json.Unmarshal(readFile(t, operations+"dashboard.json"), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	return queries
}

func TestDashboardAndAlertsFitTheMetrics(t *testing.T) {
	h, served := startHost(t, "--bots", "2", "--budget", "collision=40ms"), ""
	for !strings.Contains(served, "heartland_system_duration_seconds") {
		_, served = h.get(t, "/metrics")
	}
	queries := dashboardQueries(t)
	names := regexp.MustCompile(`heartland_\w+`).FindAllString(strings.Join(queries, " ")+string(readFile(t, operations+"alerts.yml")), -1)
	for _, name := range names {
		if !strings.Contains(served, "\n"+name+"{") {
			t.Errorf("the host serves no %s", name)
		}
	}
	if len(names) < 20 {
		t.Errorf("only %d names were found", len(names))
	}

	path, err := exec.LookPath(cmp.Or(os.Getenv("PROMTOOL"), "promtool"))
	require(t, err)
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range queries {
		rules += fmt.Sprintf("  - {record: 'panel:%d', expr: %q}\n", i, query)
	}
	for _, arguments := range [][]string{
		{"check", "metrics"},
		{"check", "rules", operations + "alerts.yml", writeFile(t, "dashboard.yml", []byte(rules))},
		{"test", "rules", operations + "alerts_test.yml"},
	} {
		promtool := exec.CommandContext(t.Context(), path, arguments...)
		promtool.Stdin = strings.NewReader(served)
		if output, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", arguments, err, output)
		}
	}
}
