package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// File is the name of the database in a data folder.
const File = "accounts.db"

const (
	schemaVersion = 1
	applicationID = 0x484c4e41 // "HLNA"
	// AUTOINCREMENT never gives a number twice, so each write makes a new row.
	schema = `CREATE TABLE entry (revision INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, value BLOB NOT NULL)`
)

type sqliteStore struct{ db *sql.DB }

// OpenSQLite opens the store of a data folder, or with no folder, one in memory.
func OpenSQLite(ctx context.Context, folder string) (Store, error) {
	source, path := ":memory:", File
	if folder != "" {
		var err error
		if path, err = filepath.Abs(filepath.Join(folder, File)); err != nil {
			return nil, err
		}
		if err := createPrivate(path); err != nil {
			return nil, err
		}
		// The slash is for Windows, whose absolute paths start with a drive.
		location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		source = location.String() + "?_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)&_pragma=secure_delete(ON)"
	}
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	db.SetMaxOpenConns(1)
	if err := prepare(context.WithoutCancel(ctx), db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return sqliteStore{db}, nil
}

// createPrivate sets the mode, which SQLite copies to the files that it keeps beside this one.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o600), file.Close())
}

func prepare(ctx context.Context, db *sql.DB) error {
	var version, application, tables int
	err := db.QueryRowContext(ctx, `SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id`).
		Scan(&version, &application, &tables)
	switch {
	case err != nil:
		return err
	case tables > 0 && application != applicationID:
		return errors.New("it is not a database of Heartland accounts")
	case version > schemaVersion:
		return fmt.Errorf("it has schema version %d, and this release knows %d: %w", version, schemaVersion, store.ErrNewer)
	case version == schemaVersion:
		return nil
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf("PRAGMA journal_mode = WAL; BEGIN; %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
		schema, applicationID, schemaVersion))
	return err
}

func fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", region.ErrStore, File, err)
}

// No statement takes the caller's cancellation: database/sql would drop an interrupted
// connection, and a database in memory with it.

func (s sqliteStore) Get(ctx context.Context, key string) (value []byte, revision uint64, err error) {
	err = s.db.QueryRowContext(context.WithoutCancel(ctx), `SELECT value, revision FROM entry WHERE key = ?`, key).Scan(&value, &revision)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, 0, nil
	}
	return value, revision, fault(err)
}

func (s sqliteStore) Put(ctx context.Context, key string, value []byte, revision uint64) error {
	return s.write(ctx, `REPLACE INTO entry (key, value) SELECT ?1, ?2 WHERE ?3 = coalesce((SELECT revision FROM entry WHERE key = ?1), 0)`, key, value, revision)
}

func (s sqliteStore) Delete(ctx context.Context, key string, revision uint64) error {
	return s.write(ctx, `DELETE FROM entry WHERE key = ? AND revision = ?`, key, revision)
}

func (s sqliteStore) write(ctx context.Context, statement string, arguments ...any) error {
	result, err := s.db.ExecContext(context.WithoutCancel(ctx), statement, arguments...)
	if err != nil {
		return fault(err)
	}
	rows, err := result.RowsAffected()
	if err == nil && rows == 0 {
		return ErrRevision
	}
	return fault(err)
}

func (s sqliteStore) List(ctx context.Context, prefix string) (values [][]byte, err error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), `SELECT value FROM entry WHERE key >= ?1 AND key < ?1 || '~'`, prefix)
	if err != nil {
		return nil, fault(err)
	}
	for err == nil && rows.Next() {
		var value []byte
		err = rows.Scan(&value)
		values = append(values, value)
	}
	return values, fault(errors.Join(err, rows.Err(), rows.Close()))
}

func (s sqliteStore) Close() error { return fault(s.db.Close()) }
