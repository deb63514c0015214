//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// The test binary acts as a node of a NATS cluster when this has its name, folder, address and routes.
const asNATS = "HEARTLAND_TEST_NATS"

func init() {
	settings := strings.Split(os.Getenv(asNATS), "|")
	if len(settings) < 4 {
		return
	}
	s, err := server.NewServer(&server.Options{
		ServerName: settings[0], JetStream: true, StoreDir: settings[1], Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true,
		// Nobody may learn of an address that goes round the links.
		Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: server.RANDOM_PORT, Advertise: settings[2], NoAdvertise: true},
		Routes:  server.RoutesFromStr(settings[3]),
	})
	if err != nil {
		panic(err)
	}
	s.Start()
	s.ReadyForConnections(time.Minute)
	fmt.Println(s.Addr(), s.ClusterAddr())
	select {}
}

// link forwards connections. While it is cut, it swallows bytes without a word.
type link struct {
	net.Listener
	mutex  sync.Mutex
	target string
	cut    bool
	open   []net.Conn
}

func newLink(t *testing.T) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	l := &link{Listener: listener}
	t.Cleanup(func() { check(t, l.Close()); l.set("", false) })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			l.mutex.Lock()
			if far, err := net.Dial("tcp", l.target); err != nil {
				_ = near.Close()
			} else {
				l.open = append(l.open, near, far)
				go l.forward(near, far)
				go l.forward(far, near)
			}
			l.mutex.Unlock()
		}
	}()
	return l
}

func (l *link) forward(from, to net.Conn) {
	defer func() { _ = to.Close() }()
	buffer := make([]byte, 64<<10)
	for size, err := from.Read(buffer); err == nil; size, err = from.Read(buffer) {
		l.mutex.Lock()
		cut := l.cut
		if l.mutex.Unlock(); !cut {
			_, _ = to.Write(buffer[:size]) // the other direction sees a failure
		}
	}
}

// set keeps the target if none is given. Mending ends the connections that have lost bytes.
func (l *link) set(target string, cut bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for ; !cut && len(l.open) > 0; l.open = l.open[1:] {
		_ = l.open[0].Close()
	}
	l.target, l.cut = cmp.Or(target, l.target), cut
}

// cluster is three hosts and three NATS nodes, each a process, with links between them all.
type cluster struct {
	t       *testing.T
	folder  string
	nodes   [3]*exec.Cmd
	hosts   [3]*liveHost
	routes  [3]*link
	uplinks [3][3]*link // by host, then node
	// counted is the crossings of each host's present life, and earlier those of lives that have ended.
	counted [3]int
	earlier int
}

func (c *cluster) startNode(i int) {
	var routes []string
	for _, route := range c.routes {
		routes = append(routes, "nats://"+route.Addr().String())
	}
	name, node := fmt.Sprint("node", i), program(c.t)
	node.Env = append(node.Env, asNATS+"="+strings.Join([]string{name, filepath.Join(c.folder, name), c.routes[i].Addr().String(), strings.Join(routes, ",")}, "|"))
	output, err := node.StdoutPipe()
	check(c.t, cmp.Or(err, node.Start()))
	c.t.Cleanup(func() { _ = node.Process.Kill(); _ = node.Wait() })
	var forClients, forRoutes string
	_, err = fmt.Fscanln(bufio.NewReader(output), &forClients, &forRoutes)
	check(c.t, err)
	c.nodes[i] = node
	c.routes[i].set(forRoutes, false)
	for _, links := range c.uplinks {
		links[i].set(forClients, false)
	}
}

func (c *cluster) startHost(i int) {
	var urls []string
	for _, uplink := range c.uplinks[i] {
		urls = append(urls, "nats://"+uplink.Addr().String())
	}
	name, layout := fmt.Sprint("host", i), ""
	for quarter := i; quarter < 4; quarter += 3 { // the first host has two
		layout += fmt.Sprintf("[[region]]\nname = 'R%d'\nposition = [%d, %d]\n", quarter, quarter%2, quarter/2)
	}
	c.earlier, c.counted[i] = c.earlier+c.counted[i], 0
	c.hosts[i] = startHost(c.t, "--data", filepath.Join(c.folder, name), "--config", writeFile(c.t, "heartland.toml", []byte(layout)),
		"--nats", strings.Join(urls, ","), "--host-name", name, "--lease", "3s", "--workers", "1")
}

type gridView struct {
	Host  string
	Hosts []struct {
		ID        string
		Crossings *struct {
			Departed  int
			InTransit int `json:"in_transit"`
		}
	}
}

// count returns the crossings so far, and whether every host hears from all and holds nothing.
func (c *cluster) count() (crossings int, calm bool) {
	crossings, calm = c.earlier, true
	for i, h := range c.hosts {
		var view gridView
		calm = h.request("GET", "/grid", nil, &view) == 200 && len(view.Hosts) == 3 && calm
		for _, host := range view.Hosts {
			if calm = calm && host.Crossings != nil && host.Crossings.InTransit == 0; host.ID == view.Host {
				c.counted[i] = host.Crossings.Departed
			}
		}
		crossings += c.counted[i]
	}
	return crossings, calm
}

func (c *cluster) until(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("never: %s", what)
		}
	}
}

const faultKinds = 6

// harm begins a fault, and returns what ends it.
func (c *cluster) harm(kind, i int) (mend func()) {
	pause := func(p *os.Process) func() {
		check(c.t, p.Signal(syscall.SIGSTOP))
		return func() { check(c.t, p.Signal(syscall.SIGCONT)) }
	}
	cut := func(links ...*link) func() {
		for _, l := range links {
			l.set("", true)
		}
		return func() {
			for _, l := range links {
				l.set("", false)
			}
		}
	}
	switch kind {
	case 0:
		c.hosts[i].stop(os.Kill)
		return func() { c.startHost(i) }
	case 1:
		check(c.t, c.nodes[i].Process.Kill())
		_ = c.nodes[i].Wait()
		return func() { c.startNode(i) }
	case 2:
		return pause(c.hosts[i].Process)
	case 3:
		return pause(c.nodes[i].Process)
	case 4:
		return cut(c.uplinks[i][:]...)
	}
	return cut(c.routes[i], c.uplinks[0][i], c.uplinks[1][i], c.uplinks[2][i])
}

// HEARTLAND_CROSSINGS=10000 makes the long run, and HEARTLAND_SEED chooses other faults.
func TestCrossingsUnderFaultsLoseAndDoubleNothing(t *testing.T) {
	wanted, _ := strconv.Atoi(os.Getenv("HEARTLAND_CROSSINGS"))
	seed, _ := strconv.ParseUint(os.Getenv("HEARTLAND_SEED"), 10, 64)
	patrols, faults, longest := 120, faultKinds, 4*time.Second
	if wanted == 0 {
		if wanted, patrols, longest = 200, 40, 400*time.Millisecond; testing.Short() {
			wanted, faults = 60, 2
		}
	}
	c, random := &cluster{t: t, folder: t.TempDir()}, rand.New(rand.NewPCG(seed, 8))
	for i := range 3 {
		c.routes[i], c.uplinks[i] = newLink(t), [3]*link{newLink(t), newLink(t), newLink(t)}
	}
	for _, start := range []func(int){c.startNode, c.startHost} {
		for i := range 3 {
			start(i)
		}
	}
	running, seen := map[string]bool{}, map[string]bool{}
	for i := range patrols {
		var points [][3]float64
		for _, quarter := range random.Perm(4) {
			points = append(points, [3]float64{253 + 6*float64(quarter%2), 253 + 6*float64(quarter/2), 30 + float64(i)})
		}
		var made struct{ ID string }
		if status := c.hosts[0].request("POST", "/regions/R0/objects", jsonObject{"template": "box", "persistent": true, "spawn": true, "overrides": jsonObject{
			"world.position": []int{250, 250, 30 + i}, "inventory.items": []string{"box"}, "behaviours.patrol": jsonObject{"points": points, "speed": 20},
		}}, &made); status != 201 {
			t.Fatalf("making a patrol: %d", status)
		}
		running[made.ID] = true
	}

	crossings, harmed := 0, 0
	for ; harmed < faults || crossings < wanted; harmed++ {
		mend := c.harm(harmed%faultKinds, random.IntN(3))
		time.Sleep(time.Duration(random.Int64N(int64(longest))))
		mend()
		before := crossings
		c.until("objects cross again", func() bool { crossings, _ = c.count(); return crossings >= before+patrols })
	}
	c.until("every patrol has been halted", func() bool {
		for id := range running {
			for _, h := range c.hosts {
				if h.request("PATCH", "/objects/"+id+"/properties", jsonObject{"behaviours.patrol": false}, nil) == 200 {
					delete(running, id)
				}
			}
		}
		return len(running) == 0
	})
	c.until("nothing is in transit", func() (calm bool) { crossings, calm = c.count(); return calm })
	for i := range 3 { // what counts is what is on the disks
		c.harm(0, i)()
	}
	c.until("nothing is in transit after the restarts", func() bool { _, calm := c.count(); return calm })
	for i := range 4 {
		var page struct{ Objects []struct{ ID string } }
		c.hosts[i%3].request("GET", fmt.Sprintf("/regions/R%d/objects?limit=1000", i), nil, &page)
		for _, o := range page.Objects {
			if seen[o.ID] {
				t.Errorf("%s is doubled in R%d", o.ID, i)
			}
			seen[o.ID] = true
		}
	}
	if t.Logf("%d crossings under %d faults", crossings, harmed); len(seen) != 2*patrols {
		t.Errorf("%d objects are left of %d patrols with an item each", len(seen), patrols)
	}
	text := succeed(t, "grid", "--host", c.hosts[1].url, "--token-file", filepath.Join(c.folder, "host1", "admin.token"))
	if !strings.Contains(strings.Join(strings.Fields(text), " "), "R3 1,1 256x256 host0 1 ok 0") {
		t.Errorf("the grid is:\n%s", text)
	}
}
