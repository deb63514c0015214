package grid

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/heartland-sim/heartland/region"
)

const (
	// requestTimeout bounds a request whose context has no deadline.
	requestTimeout = 10 * time.Second
	// maxHandling is how many requests of one kind a host works on at once.
	maxHandling = 1024

	setAsideStream  = "heartland-set-aside"
	setAsideSubject = "heartland.set-aside"
)

func hostSubject(host uuid.UUID, kind string) string {
	return "heartland.host." + host.String() + "." + kind
}

func broadcastSubject(kind string) string { return "heartland.all." + kind }

// calls is the requests that await their replies.
type calls struct {
	inbox   string
	waiting sync.Map // of chan *message, by the last token of the reply's subject
}

func (n *Node) listenForReplies(context.Context) error {
	n.calls.inbox = n.conn.NewInbox() + "."
	var pieces assembler
	_, err := n.conn.Subscribe(n.calls.inbox+"*", func(raw *nats.Msg) {
		waiting, found := n.calls.waiting.Load(strings.TrimPrefix(raw.Subject, n.calls.inbox))
		if !found {
			return
		}
		var reply *message // none says that nobody listens
		if len(raw.Data) > 0 || raw.Header.Get("Status") != "503" {
			m, whole, err := pieces.add(raw.Data)
			if err != nil {
				n.putAside(raw.Subject, raw.Data, err)
			}
			if reply = &m; !whole {
				return
			}
		}
		select {
		case waiting.(chan *message) <- reply:
		default:
		}
	})
	return err
}

// Request asks a host, which may be this one, and waits for the reply. A kind is a NATS subject,
// such as "object.get". It is delivered at most once. A handler's error keeps its text, and its
// cause if that is one of package region's.
func (n *Node) Request(ctx context.Context, host uuid.UUID, kind string, payload []byte) ([]byte, error) {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, requestTimeout)
		defer cancel()
	}
	number, replies := rand.Uint64(), make(chan *message, 1)
	token := strconv.FormatUint(number, 36)
	n.calls.waiting.Store(token, replies)
	defer n.calls.waiting.Delete(token)
	if err := n.send(hostSubject(host, kind), n.calls.inbox+token, message{number: number, payload: payload}); err != nil {
		return nil, err
	}
	select {
	case reply := <-replies:
		if reply == nil {
			return nil, errAbsent
		} else if reply.failure {
			return nil, decodeError(reply.payload)
		}
		return reply.payload, nil
	case <-n.life.Done():
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, ctx.Err()
		}
	}
	return nil, ErrUnreachable
}

// Handle answers this host's requests of a kind, each on a goroutine of its own, until it is
// cancelled or the node closes, which ends the handler's context.
func (n *Node) Handle(kind string, handler func(context.Context, []byte) ([]byte, error)) (cancel func(), err error) {
	slots := make(chan struct{}, maxHandling)
	return n.subscribe(hostSubject(n.ID(), kind), func(raw *nats.Msg, m message) {
		select {
		case slots <- struct{}{}:
		default:
			n.reply(raw, nil, caused("the host has too many requests in hand", region.ErrQueueFull))
			return
		}
		n.spawn(func() {
			defer func() { <-slots }()
			answer, err := handler(n.life, m.payload)
			if errors.Is(err, ErrMalformed) {
				n.putAside(raw.Subject, m.payload, err)
			}
			n.reply(raw, answer, err)
		})
	})
}

func (n *Node) reply(to *nats.Msg, answer []byte, err error) {
	if err == nil && len(answer) > MaxMessage {
		err = ErrTooLarge
	}
	if err != nil {
		answer = encodeError(err)
	}
	if to.Reply != "" {
		_ = n.send(to.Reply, "", message{rand.Uint64(), err != nil, answer}) // the asker tries again
	}
}

// Publish sends to every host that subscribes to a kind, this one too, at most once. It does
// not wait for them, but may for a slow socket, so a heartbeat must not call it.
func (n *Node) Publish(kind string, payload []byte) error {
	return n.send(broadcastSubject(kind), "", message{number: rand.Uint64(), payload: payload})
}

// Subscribe hands over what is published of a kind, which may hold NATS wildcards, one at a
// time and in each sender's order. A payload that the handler returns an error for is set aside.
func (n *Node) Subscribe(kind string, handler func(kind string, payload []byte) error) (cancel func(), err error) {
	return n.subscribe(broadcastSubject(kind), func(raw *nats.Msg, m message) {
		if err := handler(strings.TrimPrefix(raw.Subject, broadcastSubject("")), m.payload); err != nil {
			n.putAside(raw.Subject, m.payload, err)
		}
	})
}

func (n *Node) subscribe(subject string, receive func(*nats.Msg, message)) (cancel func(), err error) {
	var pieces assembler
	subscription, err := n.conn.Subscribe(subject, func(raw *nats.Msg) {
		if m, whole, err := pieces.add(raw.Data); err != nil {
			n.putAside(raw.Subject, raw.Data, err)
			n.reply(raw, nil, fmt.Errorf("%w: %w", ErrMalformed, err))
		} else if whole {
			receive(raw, m)
		}
	})
	if err != nil {
		return nil, err
	}
	if n.conn.IsConnected() {
		_ = n.conn.FlushTimeout(callTimeout) // so that it is in force on return; if NATS is away, it is once that is back
	}
	return func() { _ = subscription.Unsubscribe() }, nil // it fails only if it has ended already
}

// Call is [Node.Request] in JSON.
func Call[Answer any](ctx context.Context, n *Node, host uuid.UUID, kind string, question any) (answer Answer, err error) {
	payload, err := json.Marshal(question)
	if err == nil {
		payload, err = n.Request(ctx, host, kind, payload)
	}
	if err == nil {
		err = json.Unmarshal(payload, &answer)
	}
	return answer, err
}

// Serve is [Node.Handle] in JSON.
func Serve[Question, Answer any](n *Node, kind string, handler func(context.Context, Question) (Answer, error)) (cancel func(), err error) {
	return n.Handle(kind, func(ctx context.Context, payload []byte) ([]byte, error) {
		var question Question
		if err := json.Unmarshal(payload, &question); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		answer, err := handler(ctx, question)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer)
	})
}

// Reply is one host's answer to [CallOthers].
type Reply[Answer any] struct {
	Host   uuid.UUID
	Answer Answer
	Err    error
}

// CallOthers asks all other hosts at once, and returns when each has answered or failed. Those
// that are not alive fail at once, with [ErrUnreachable].
func CallOthers[Answer any](ctx context.Context, n *Node, kind string, question any) []Reply[Answer] {
	var asking sync.WaitGroup
	hosts := n.Directory().Hosts()
	replies := make([]Reply[Answer], 0, len(hosts))
	for _, host := range hosts {
		if host.ID == n.ID() {
			continue
		}
		replies = append(replies, Reply[Answer]{Host: host.ID, Err: errAbsent})
		if reply := &replies[len(replies)-1]; host.Alive {
			asking.Go(func() { reply.Answer, reply.Err = Call[Answer](ctx, n, host.ID, kind, question) })
		}
	}
	asking.Wait()
	return replies
}

// SetAside counts the bad messages that have come.
func (n *Node) SetAside() uint64 { return n.setAside.Load() }

// putAside logs a bad message and keeps its start in a small stream, about one a second at most.
func (n *Node) putAside(subject string, payload []byte, cause error) {
	if n.setAside.Add(1); !n.chatter.Allow() {
		return
	}
	n.logger.Warn("a bad message was set aside", "subject", subject, "bytes", len(payload), "cause", cause, "stream", setAsideStream)
	n.spawn(func() {
		ctx, cancel := context.WithTimeout(n.life, callTimeout)
		defer cancel()
		config := jetstream.StreamConfig{Name: setAsideStream, Subjects: []string{setAsideSubject}, MaxMsgs: 100, Replicas: n.Replicas()}
		if n.Embedded() {
			config.Storage = jetstream.MemoryStorage
		}
		// The log has it, whatever becomes of these.
		_, _ = n.js.CreateStream(ctx, config)
		_, _ = n.js.PublishMsg(ctx, &nats.Msg{
			Subject: setAsideSubject, Data: payload[:min(len(payload), 64<<10, int(n.conn.MaxPayload()/2))],
			Header: nats.Header{"Heartland-Subject": {subject}, "Heartland-Cause": {fmt.Sprintf("%.200q", cause.Error())}},
		})
	})
}
