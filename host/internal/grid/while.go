package grid

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
)

// longestCall bounds work that may take as long as a large region takes to send.
const longestCall = 6 * time.Hour

// CallLong is Call for long work. It waits for as long as the other host stays alive.
func CallLong[Answer any](ctx context.Context, n *Node, host uuid.UUID, kind string, question any) (Answer, error) {
	limited, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	go func() {
		defer cancel()
		session := n.Directory().Host(host).session
		for d := n.Directory(); d.Host(host).Alive && d.Host(host).session == session; d = n.Directory() {
			select {
			case <-d.Outdated():
			case <-limited.Done():
				return
			}
		}
	}()
	answer, err := Call[Answer](limited, n, host, kind, question)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = ErrUnreachable
	}
	return answer, err
}
