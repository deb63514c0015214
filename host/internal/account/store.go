package account

import (
	"context"
	"errors"
)

// ErrRevision says that a key is not at the revision that a write named.
var ErrRevision = errors.New("the key has changed since it was read")

// Store is the authority on accounts: keys with revisions, and no transactions. Keys are
// words of a-z, 0-9 and '-', parted by dots. A key never has the same revision twice, and
// revision 0 means that it is absent.
type Store interface {
	// Get returns revision 0, and no error, for an absent key.
	Get(ctx context.Context, key string) (value []byte, revision uint64, err error)
	// Put and Delete are durable when they return, or fail with ErrRevision.
	Put(ctx context.Context, key string, value []byte, revision uint64) error
	Delete(ctx context.Context, key string, revision uint64) error
	// List returns the values of the keys that start with a prefix, which ends in a dot, in any order.
	List(ctx context.Context, prefix string) ([][]byte, error)
	Close() error
}
