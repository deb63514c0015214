package region

// PlayerNamespace is the namespace by which a host marks the avatars of its accounts. They are
// people and not content, so an export has them only if they are picked by id.
const PlayerNamespace = "player"
