package account

import (
	"cmp"
	"context"
)

// Settings says who may register, and what a new user starts with.
type Settings struct {
	RegistrationOpen bool        `json:"registration_open"`
	Role             Role        `json:"role"`
	Preferences      Preferences `json:"preferences"`
}

// Settings returns the defaults until others are set.
func (a *Accounts) Settings(ctx context.Context) (Settings, error) {
	settings, _, err := a.settings(ctx)
	return settings, err
}

func (a *Accounts) settings(ctx context.Context) (settings Settings, revision uint64, err error) {
	if revision, err = a.get(ctx, settingsKey, &settings); err == nil && revision == 0 {
		settings = Settings{RegistrationOpen: true, Role: Builder, Preferences: Preferences{
			Prompt: "%p@%r> ", Aliases: map[string]string{"l": "look", "i": "inventory"}, LoginCommands: []string{"look"},
		}}
	}
	return settings, revision, err
}

// SetSettings replaces the settings. Users keep the copies that they have.
func (a *Accounts) SetSettings(ctx context.Context, settings Settings) error {
	return a.UpdateSettings(ctx, func(s *Settings) error { *s = settings; return nil })
}

// UpdateSettings is to the settings what Update is to a user.
func (a *Accounts) UpdateSettings(ctx context.Context, edit func(*Settings) error) error {
	return a.write(ctx, func() error {
		settings, revision, err := a.settings(ctx)
		if err != nil {
			return err
		} else if err := edit(&settings); err != nil {
			return err
		} else if settings.Role == Admin {
			return errorf(ErrInvalid, "registering cannot make an admin: choose builder or visitor")
		} else if err := cmp.Or(checkRole(settings.Role), settings.Preferences.check()); err != nil {
			return err
		}
		settings.Preferences = settings.Preferences.clone()
		return a.put(ctx, settingsKey, settings, revision)
	})
}
