package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// schemaVersion is kept in each database's user_version, and applicationID in its application_id.
const (
	schemaVersion = 1
	applicationID = 0x484c4e44 // "HLND"
)

// ErrNewer says that a later release wrote the data.
var ErrNewer = errors.New("a newer release of Heartland wrote it: upgrade to open it")

// database is one SQLite file behind one connection, so its transactions take turns.
type database struct {
	db   *sql.DB
	name string
}

// openDatabase makes the schema if the file is new. With no path, the database lies in a
// temporary file that SQLite removes however the process ends.
func openDatabase(path, schema string) (*database, error) {
	d := &database{name: path}
	source := "file:?_pragma=synchronous(OFF)"
	if path == "" {
		d.name = "temporary storage"
	} else {
		// The slash is for Windows, whose absolute paths start with a drive.
		location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		source = location.String() + "?_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)&_pragma=journal_size_limit(16777216)"
	}
	var err error
	if d.db, err = sql.Open("sqlite", source); err != nil {
		return nil, d.fault(err)
	}
	d.db.SetMaxOpenConns(1)
	if err := d.prepare(schema); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *database) prepare(schema string) error {
	var version, application, tables int
	err := d.db.QueryRow(`SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id`).
		Scan(&version, &application, &tables)
	switch {
	case err != nil:
		return d.fault(err)
	case tables > 0 && application != applicationID:
		return d.fault(errors.New("it is not a Heartland database"))
	case version > schemaVersion:
		return d.fault(fmt.Errorf("it has schema version %d, and this release knows %d: %w", version, schemaVersion, ErrNewer))
	case version == schemaVersion:
		return nil
	}
	if _, err := d.db.Exec(`PRAGMA page_size = 8192; PRAGMA journal_mode = WAL`); err != nil {
		return d.fault(err)
	}
	return d.transact(func(t *transaction) {
		t.script(fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, schemaVersion))
	})
}

func (d *database) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", d.name, err)
}

func (d *database) close() error { return d.fault(d.db.Close()) }

// transaction keeps its first error and does nothing after it.
type transaction struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

func (d *database) transact(work func(*transaction)) error {
	tx, err := d.db.BeginTx(context.Background(), nil)
	if err != nil {
		return d.fault(err)
	}
	t := &transaction{tx: tx, statements: map[string]*sql.Stmt{}}
	if work(t); t.err == nil {
		t.err = tx.Commit()
	} else {
		_ = tx.Rollback() // after some failures SQLite has rolled back already
	}
	return d.fault(t.err)
}

func (t *transaction) script(text string) {
	if t.err == nil {
		_, t.err = t.tx.Exec(text)
	}
}

// exec prepares each statement once, and returns the id of the last row inserted.
func (t *transaction) exec(query string, arguments ...any) (id int64) {
	if t.err == nil && t.statements[query] == nil {
		t.statements[query], t.err = t.tx.Prepare(query)
	}
	if t.err != nil {
		return 0
	}
	var result sql.Result
	if result, t.err = t.statements[query].Exec(arguments...); t.err == nil {
		id, t.err = result.LastInsertId()
	}
	return id
}

// each scans every row of a query into targets and calls visit, which must not use the database.
func (d *database) each(query string, arguments, targets []any, visit func() error) error {
	rows, err := d.db.Query(query, arguments...)
	if err != nil {
		return d.fault(err)
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = visit()
		}
	}
	return d.fault(errors.Join(err, rows.Err(), rows.Close()))
}
