package store

const valuesSchema = `CREATE TABLE vals (space TEXT NOT NULL, key TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (space, key))`

// Value is bytes under a key in a space. Writing one with no Data removes it.
type Value struct{ Space, Key, Data string }

func (t *transaction) putValue(v Value) {
	if v.Data == "" {
		t.exec(`DELETE FROM vals WHERE space = ? AND key = ?`, v.Space, v.Key)
	} else {
		t.exec(`INSERT OR REPLACE INTO vals VALUES (?, ?, ?)`, v.Space, v.Key, []byte(v.Data))
	}
}

func (d *database) values() (all []Value, err error) {
	var v Value
	err = d.each(`SELECT space, key, data FROM vals ORDER BY space, key`, nil, []any{&v.Space, &v.Key, &v.Data}, func() error {
		all = append(all, v)
		return nil
	})
	return all, err
}
