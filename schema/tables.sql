-- The tables of a trace. docs/format.md describes them; users read the views.

CREATE TABLE t_session (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE t_function (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE t_status (code INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE t_gap (call INTEGER, reason TEXT);

CREATE TABLE t_call (
    id INTEGER PRIMARY KEY, thread INTEGER, argset INTEGER, start INTEGER,
    status INTEGER, duration INTEGER, overlap INTEGER);
CREATE TABLE t_argset (
    id INTEGER PRIMARY KEY, function INTEGER, queue INTEGER, kernel INTEGER, binding INTEGER,
    site INTEGER, makes_event INTEGER, global_size TEXT, local_size TEXT,
    inputs BLOB, outputs BLOB, json TEXT, json_of INTEGER);
CREATE TABLE t_binding (binding INTEGER, idx INTEGER, bound INTEGER, PRIMARY KEY (binding, idx)) WITHOUT ROWID;
CREATE TABLE t_bound (
    id INTEGER PRIMARY KEY, value TEXT, memory INTEGER, access TEXT, resident INTEGER, kept INTEGER, state TEXT);
CREATE TABLE t_timing (
    call INTEGER PRIMARY KEY, status INTEGER, queued INTEGER,
    submit_wait INTEGER, start_wait INTEGER, duration INTEGER, drift INTEGER);
CREATE TABLE t_overtaken (call INTEGER PRIMARY KEY, behind INTEGER NOT NULL, ran INTEGER);
CREATE TABLE t_mark (call INTEGER PRIMARY KEY, name TEXT);

CREATE TABLE t_chunk (id INTEGER PRIMARY KEY, hash BLOB UNIQUE, size INTEGER, checksum INTEGER, bytes BLOB);
CREATE TABLE t_data (
    call INTEGER, role INTEGER, idx INTEGER, memory INTEGER, offset INTEGER, size INTEGER,
    address INTEGER, hashes BLOB, UNIQUE (call, role, idx));
CREATE TABLE t_copy (
    call INTEGER PRIMARY KEY, direction TEXT, memory INTEGER, bytes INTEGER,
    verdict TEXT, wasted INTEGER, reason TEXT);
CREATE TABLE t_elided (call INTEGER PRIMARY KEY, memory INTEGER, bytes INTEGER, reason TEXT);

CREATE TABLE t_device (id INTEGER PRIMARY KEY, platform INTEGER, parent INTEGER, partition TEXT);
CREATE TABLE t_device_info (device INTEGER, name TEXT, value, PRIMARY KEY (device, name)) WITHOUT ROWID;
CREATE TABLE t_queue (id INTEGER PRIMARY KEY, context INTEGER, device INTEGER, properties TEXT);
CREATE TABLE t_memory (
    id INTEGER PRIMARY KEY, kind TEXT, bytes INTEGER, flags TEXT, parent INTEGER, offset INTEGER,
    created_by INTEGER, released_by INTEGER, address INTEGER,
    image_type TEXT, channel_order TEXT, channel_type TEXT, width INTEGER, height INTEGER, depth INTEGER);

CREATE TABLE t_source (program INTEGER PRIMARY KEY, text TEXT, origin INTEGER);
CREATE TABLE t_build (id INTEGER PRIMARY KEY, call INTEGER UNIQUE, program INTEGER, options TEXT, log TEXT);
CREATE TABLE t_file (build INTEGER, number INTEGER, path TEXT, text TEXT, UNIQUE (build, number));
CREATE TABLE t_include (
    build INTEGER, file INTEGER, line INTEGER, target INTEGER, PRIMARY KEY (build, file, line)) WITHOUT ROWID;
CREATE TABLE t_kernel (id INTEGER PRIMARY KEY, program INTEGER, build INTEGER, name TEXT, parameters INTEGER);
CREATE TABLE t_parameter (
    kernel INTEGER, idx INTEGER, name TEXT, type TEXT, address INTEGER, access INTEGER, qualifiers INTEGER,
    PRIMARY KEY (kernel, idx)) WITHOUT ROWID;

CREATE TABLE t_module (base INTEGER PRIMARY KEY, path TEXT);
CREATE TABLE t_site (address INTEGER PRIMARY KEY, module INTEGER, function TEXT, file TEXT, line INTEGER);

-- Since format 2.
CREATE TABLE t_host_address (call INTEGER PRIMARY KEY, source INTEGER, destination INTEGER);
CREATE TABLE t_host_held (call INTEGER PRIMARY KEY, low INTEGER, high INTEGER);
CREATE TABLE t_parsed (build INTEGER PRIMARY KEY, version INTEGER, facts BLOB);
CREATE TABLE t_parsed_kernel (
    build INTEGER, name TEXT, source INTEGER, file INTEGER, line INTEGER, uses TEXT, problem TEXT,
    PRIMARY KEY (build, name)) WITHOUT ROWID;
CREATE TABLE t_parsed_parameter (
    build INTEGER, kernel TEXT, idx INTEGER, name TEXT, type TEXT, PRIMARY KEY (build, kernel, idx)) WITHOUT ROWID;
CREATE TABLE t_host_change (
    call INTEGER, kind INTEGER, origin INTEGER, memory INTEGER, offset INTEGER, bytes INTEGER,
    UNIQUE (memory, call, kind, origin));
CREATE TABLE t_frame (stack INTEGER, depth INTEGER, site INTEGER, language TEXT, PRIMARY KEY (stack, depth)) WITHOUT ROWID;
