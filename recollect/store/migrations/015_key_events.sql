-- An admin of some scopes reads their own key events, which are in no scope.
CREATE INDEX audit_of_keys ON audit_events (brain_id, actor, id)
    WHERE action IN ('key.created', 'key.revoked');
