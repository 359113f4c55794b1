-- The public views. Each statement starts a line with CREATE VIEW: readers make TEMP views from the same text.
-- CROSS JOIN keeps the calls as the outer loop, so that no query builds an index over them.

CREATE VIEW session AS
SELECT max(iif(key = 'command', value, NULL)) AS command,
       max(iif(key = 'host', value, NULL)) AS host,
       max(iif(key = 'pid', value, NULL)) AS pid,
       max(iif(key = 'rank', value, NULL)) AS rank,
       max(iif(key = 'options', value, NULL)) AS options,
       max(iif(key = 'ended', value, NULL)) AS ended,
       max(iif(key = 'exit_status', value, NULL)) AS exit_status,
       max(iif(key = 'cltape_version', value, NULL)) AS cltape_version,
       max(iif(key = 'format_version', value, NULL)) AS format_version,
       max(iif(key = 'start_ns', value, NULL)) AS start_ns,
       max(iif(key = 'end_ns', value, NULL)) AS end_ns,
       max(iif(key = 'start_unix_ns', value, NULL)) AS start_unix_ns,
       max(iif(key = 'environment', value, NULL)) AS environment,
       max(iif(key = 'derived', value, NULL)) AS derived,
       max(iif(key = 'checkpoint', value, NULL)) AS checkpoint
FROM t_session;

CREATE VIEW devices AS
SELECT d.id,
       (SELECT value FROM t_device_info WHERE device = d.id AND name = 'CL_DEVICE_NAME') AS name,
       (SELECT value FROM t_device_info WHERE device = d.id AND name = 'CL_DRIVER_VERSION') AS driver,
       d.parent AS parent_id, d.partition,
       (SELECT value FROM t_device_info WHERE device = d.id AND name = 'CL_DEVICE_MAX_COMPUTE_UNITS')
           AS compute_units,
       (SELECT value FROM t_device_info WHERE device = d.id AND name = 'CL_PLATFORM_NAME') AS platform,
       d.platform AS platform_id
FROM t_device d;

CREATE VIEW device_info AS SELECT device, name, value FROM t_device_info;

CREATE VIEW queues AS SELECT id, context, device, properties FROM t_queue;

CREATE VIEW gaps AS
SELECT call AS call_id, reason FROM t_gap
UNION ALL
SELECT (SELECT max(id) FROM t_call), value FROM t_session WHERE key = 'cut_short'
UNION ALL
SELECT (SELECT max(id) FROM t_call), 'the trace was not closed'
WHERE NOT EXISTS (SELECT 1 FROM t_session WHERE key IN ('cut_short', 'end_ns'));

CREATE VIEW calls AS
SELECT c.id, abs(c.thread) AS thread, f.name AS function,
       iif(a.makes_event,
           json_set(coalesce(a.json, (SELECT json FROM t_argset WHERE id = a.json_of)), '$.event', c.id),
           coalesce(a.json, (SELECT json FROM t_argset WHERE id = a.json_of))) AS args,
       coalesce((SELECT name FROM t_status WHERE code = c.status), CAST(c.status AS TEXT)) AS status,
       c.start AS start_ns, c.start + c.duration AS end_ns, a.site, c.thread < 0 AS in_command_buffer
FROM t_call c CROSS JOIN t_argset a ON a.id = c.argset CROSS JOIN t_function f ON f.id = a.function
WHERE f.name NOT IN ('callback', 'completed', 'checkpoint', 'program_variable') AND (c.thread >= 0 OR a.queue NOTNULL);

CREATE VIEW enqueues AS
SELECT c.id AS call_id, a.queue, (SELECT device FROM t_queue WHERE id = a.queue) AS device,
       (SELECT name FROM t_function WHERE id = a.function) AS function,
       iif(t.status = 0, 'CL_COMPLETE',
           coalesce((SELECT name FROM t_status WHERE code = t.status), CAST(t.status AS TEXT))) AS status,
       t.queued AS queued_ns, t.queued + t.submit_wait AS submit_ns,
       t.queued + t.submit_wait + t.start_wait AS start_ns,
       t.queued + t.submit_wait + t.start_wait + t.duration AS end_ns, t.duration AS duration_ns
FROM t_call c CROSS JOIN t_argset a ON a.id = c.argset LEFT JOIN t_timing t ON t.call = c.id
WHERE a.queue IS NOT NULL;

CREATE VIEW kernels AS
SELECT p.name, p.build AS program,
       iif(p.line, coalesce((SELECT path FROM t_file WHERE build = p.source AND number = p.file AND number),
                            'program' || p.source || '.cl'), NULL) AS file,
       p.line, p.uses, p.problem
FROM t_parsed_kernel p;

CREATE VIEW launches AS
SELECT c.id AS call_id, k.name AS kernel, k.build AS program, a.global_size, a.local_size,
       t.duration AS duration_ns, a.queue, a.kernel AS kernel_id,
       (SELECT file FROM kernels WHERE program = k.build AND name = k.name) AS file,
       (SELECT line FROM kernels WHERE program = k.build AND name = k.name) AS line
FROM t_call c CROSS JOIN t_argset a ON a.id = c.argset CROSS JOIN t_kernel k ON k.id = a.kernel
     LEFT JOIN t_timing t ON t.call = c.id
WHERE a.kernel IS NOT NULL;

-- Not public: a reader that draws the conclusions again puts a table in its place.
CREATE VIEW t_launch AS SELECT c.id AS call, a.kernel, a.binding
    FROM t_call c CROSS JOIN t_argset a ON a.id = c.argset WHERE a.binding IS NOT NULL;

CREATE VIEW launch_args AS
SELECT a.call AS call_id, i.idx, ifnull(p.name, s.name) AS name, ifnull(p.type, s.type) AS type,
       b.access, b.value, b.memory, s.type AS resolved_type
FROM t_launch a CROSS JOIN t_binding i ON i.binding = a.binding
     CROSS JOIN t_bound b ON b.id = i.bound
     LEFT JOIN t_parameter p ON p.kernel = a.kernel AND p.idx = i.idx
     LEFT JOIN t_kernel k ON k.id = a.kernel
     LEFT JOIN t_parsed_parameter s ON s.build = k.build AND s.kernel = k.name AND s.idx = i.idx;

CREATE VIEW memory AS
SELECT id, kind, bytes, flags, parent AS parent_id, created_by, released_by, offset,
       image_type, channel_order, channel_type, width, height, depth
FROM t_memory;

CREATE VIEW programs AS
SELECT b.id,
       coalesce((SELECT text FROM t_file WHERE build = ifnull(s.origin, b.id) AND number = 0), s.text,
                (SELECT o.text FROM t_build ob JOIN t_source o ON o.program = ob.program
                 WHERE ob.id = s.origin)) AS source,
       b.options, b.log, b.call AS call_id, b.program AS object
FROM t_build b LEFT JOIN t_source s ON s.program = b.program;

CREATE VIEW includes AS SELECT build AS program, path, text AS source FROM t_file WHERE number > 0;

CREATE VIEW copies AS
SELECT p.call AS call_id, p.direction, p.memory, p.bytes, t.duration AS duration_ns, p.verdict, p.reason,
       p.wasted AS wasted_bytes,
    (SELECT ifnull(source, destination) FROM t_host_address WHERE call = p.call) AS host_address
FROM t_copy p LEFT JOIN t_timing t ON t.call = p.call;

-- Not public: what was seen of the array that an object was last copied from or to. See enum host_change.
CREATE VIEW t_mirror AS
SELECT call, memory, kind,
       CASE kind WHEN 5 THEN 'unknown' WHEN 4 THEN 'not_needed'
            ELSE iif(EXISTS (SELECT 1 FROM t_host_change s
                             WHERE s.memory = c.memory AND s.call > c.call AND s.kind = 3 AND s.origin = c.call),
                     'not_needed', 'needed') END AS need
FROM t_host_change c WHERE kind IN (2, 4, 5);

CREATE VIEW skipped_copies AS
SELECT call AS call_id, 'elided' AS kind, memory, NULL AS arg_idx, bytes, reason, 'not_needed' AS need FROM t_elided
UNION ALL
SELECT call, 'resident', memory, idx, bytes,
       CASE need WHEN 'needed' THEN 'a copy was needed, since the host has changed its array: '
                 WHEN 'not_needed' THEN 'no copy was needed: ' ELSE 'no copy was made: ' END || state, need
FROM (SELECT a.call, b.memory, i.idx, (SELECT bytes FROM t_memory WHERE id = b.memory) AS bytes, b.state,
             iif(b.access IN ('write', 'none'), 'not_needed',
                 ifnull((SELECT need FROM t_mirror m WHERE m.memory = b.memory AND m.call <= a.call
                         ORDER BY m.call DESC, m.kind), 'unknown')) AS need
      FROM t_launch a CROSS JOIN t_binding i ON i.binding = a.binding CROSS JOIN t_bound b ON b.id = i.bound
      WHERE b.resident OR EXISTS (SELECT 1 FROM t_mirror m WHERE m.memory = b.memory AND m.call = a.call AND need = 'needed'))
UNION ALL
SELECT a.call, 'kept_on_device', b.memory, i.idx, (SELECT bytes FROM t_memory WHERE id = b.memory),
       'no copy was made of an earlier output: ' || b.state, 'unknown'
FROM t_launch a CROSS JOIN t_binding i ON i.binding = a.binding
     CROSS JOIN t_bound b ON b.id = i.bound
WHERE b.kept;

CREATE VIEW marks AS SELECT call AS call_id, name FROM t_mark;

CREATE VIEW sites AS
SELECT s.address AS site, m.path AS module, iif(s.address > 0, s.address - s.module, NULL) AS offset,
       s.function, s.file, s.line
FROM t_site s LEFT JOIN t_module m ON m.base = s.module;

CREATE VIEW stacks AS
SELECT c.id AS call_id, f.depth, s.function, s.file, s.line, s.module, f.language
FROM t_call c CROSS JOIN t_argset a ON a.id = c.argset CROSS JOIN t_frame f ON f.stack = a.site
     LEFT JOIN sites s ON s.site = f.site;

-- Not public: a site in short, for people.
-- The substr() drops the folders. With no line, the function is only the nearest one that has a symbol.
CREATE VIEW t_place AS
SELECT *, ifnull(iif(line IS NULL, 'near ', '') || function || ', ', '')
              || substr(path, length(rtrim(path, replace(path, '/', ''))) + 1) AS place
FROM (SELECT *, coalesce(file || ':' || line, module || iif(offset, printf('+0x%x', offset), ''), file) AS path FROM sites);
