-- The tables of `cltape copies`: viewer/waste.c adds the SELECT. Sums use total(), as sum() fails on overflow.

-- Each wasted copy. Initial contents have no command, so the time of their call stands in.
WITH costs AS (
    SELECT p.*, c.site,
           (SELECT nullif(name, '') FROM marks m WHERE m.call_id < p.call_id ORDER BY m.call_id DESC) AS mark,
           coalesce(p.duration_ns, iif(c.function GLOB 'clCreate*', c.end_ns - c.start_ns, NULL))
               * (1.0 * p.wasted_bytes / p.bytes) AS wasted_ns
    FROM copies p LEFT JOIN calls c ON c.id = p.call_id
    WHERE p.wasted_bytes > 0),

totals AS (
    SELECT count(*), CAST(total(bytes) AS INTEGER),
           iif(count(*) AND NOT count(verdict), NULL, CAST(total(wasted_bytes) AS INTEGER)),
           (SELECT CAST(sum(wasted_ns) AS INTEGER) FROM costs),
           (SELECT CAST(sum(1.0 * bytes) AS INTEGER) FROM t_elided),
           iif(count(*) > count(verdict), 'copies recorded with no_data have no verdicts', NULL)
    FROM copies),

remedies (verdict, direction, advice) AS (VALUES
    ('redundant', 'to_device', 'upload only when the host has changed the data'),
    ('redundant', 'from_device', 'read back only what a launch has changed'),
    ('redundant', 'on_device', 'copy only when the source has changed'),
    ('round_trip', 'to_device', 'pass the first object to the next kernel, or copy on the device'),
    ('duplicate', 'to_device', 'share the object that holds these bytes, or copy or fill on the device'),
    ('partly_redundant', 'to_device', 'upload only the range that changed'),
    ('unused', 'to_device', 'drop this upload, or put it off until something reads it')),

-- Beside min(), `reason` is that of the group's first call.
causes AS (
    SELECT CAST(total(wasted_bytes) AS INTEGER) AS wasted, CAST(sum(wasted_ns) AS INTEGER) AS time,
           count(*) AS count, verdict, direction, memory, mark, site, min(call_id) AS first_call, reason
    FROM costs GROUP BY verdict, direction, memory, site, mark),

findings AS (
    SELECT wasted, time, count, verdict, direction, memory,
           (SELECT kind || ' ' || id FROM memory WHERE id = c.memory), mark, first_call,
           s.module, s.function, s.file, s.line,
           ifnull(s.function || ', ', '')
               || coalesce(s.file || ':' || s.line, s.module || printf('+0x%x', s.offset)),
           reason, advice
    FROM causes c LEFT JOIN sites s USING (site) LEFT JOIN remedies USING (verdict, direction)
    ORDER BY iif((SELECT duration FROM t_timing WHERE duration > 0), time, 0) DESC, wasted DESC, first_call),

verdicts AS (
    SELECT direction, verdict, count(*), CAST(total(bytes) AS INTEGER) AS size,
           iif(verdict IS NULL, NULL, CAST(total(wasted_bytes) AS INTEGER)),
           CAST(sum(1.0 * duration_ns) AS INTEGER)
    FROM copies GROUP BY direction, verdict ORDER BY direction DESC, size DESC, verdict),

skipped AS (
    SELECT kind, memory, (SELECT m.kind || ' ' || id FROM memory m WHERE id = s.memory), count(*),
           CAST(total(bytes) AS INTEGER) AS size, min(call_id) AS first_call, reason
    FROM skipped_copies s GROUP BY kind, memory ORDER BY kind <> 'elided', size DESC, first_call, kind, memory)
