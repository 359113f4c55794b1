-- The tables of `cltape copies`: lookup_waste() adds the SELECT. Sums use total(), as sum() fails on overflow.

WITH timed AS (SELECT duration FROM t_timing WHERE duration > 0),

-- Each wasted copy. Initial contents have no command, so the time of their call stands in.
costs AS (
    SELECT p.*, c.site,
           (SELECT nullif(name, '') FROM marks m WHERE m.call_id < p.call_id ORDER BY m.call_id DESC) AS mark,
           coalesce(p.duration_ns, iif(c.function GLOB 'clCreate*' AND EXISTS (SELECT * FROM timed),
                                       c.end_ns - c.start_ns, NULL))
               * (1.0 * p.wasted_bytes / p.bytes) AS wasted_ns
    FROM copies p CROSS JOIN calls c ON c.id = p.call_id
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
           module, function, file, line, place, reason, advice
    FROM causes c LEFT JOIN t_place USING (site) LEFT JOIN remedies USING (verdict, direction)
    ORDER BY iif(EXISTS (SELECT * FROM timed), time, 0) DESC, wasted DESC, first_call),

-- A program that makes new objects for each step spreads one cause over many findings.
by_site AS (
    SELECT CAST(total(wasted) AS INTEGER) AS size, CAST(sum(1.0 * time) AS INTEGER) AS cost, sum(count) AS count,
           verdict, direction, count(DISTINCT memory) AS objects, place, min(first_call) AS first_call, file, line
    FROM causes LEFT JOIN t_place USING (site) GROUP BY verdict, direction, ifnull(file || ':' || line, site)
    ORDER BY iif(EXISTS (SELECT * FROM timed), cost, 0) DESC, size DESC, first_call),

shared_sites AS (SELECT size, cost, count, verdict, direction, objects, place FROM by_site WHERE objects > 1),

verdicts AS (
    SELECT direction, verdict, count(*), CAST(total(bytes) AS INTEGER) AS size,
           iif(verdict IS NULL, NULL, CAST(total(wasted_bytes) AS INTEGER)),
           CAST(sum(1.0 * duration_ns) AS INTEGER)
    FROM copies GROUP BY direction, verdict ORDER BY direction DESC, size DESC, verdict),

-- The view skipped_copies, with the launches counted first, which is many times quicker.
bindings AS MATERIALIZED (
    SELECT a.binding, count(*) AS times, min(call) AS call
    FROM t_launch a GROUP BY a.binding),

bound AS MATERIALIZED (
    SELECT memory, resident, kept, state, access, sum(times) AS times, min(call) AS call
    FROM bindings CROSS JOIN t_binding i USING (binding) CROSS JOIN t_bound b ON b.id = i.bound
    WHERE resident OR kept GROUP BY b.id),

skips (kind, memory, times, bytes, call, reason, is_spare) AS (
    SELECT 'elided', memory, 1, bytes, call, reason, 1 FROM t_elided
    UNION ALL
    SELECT 'resident', memory, times, NULL, call, state, access IN ('write', 'none') FROM bound WHERE resident
    UNION ALL
    SELECT 'kept_on_device', memory, times, NULL, call, state, 0 FROM bound WHERE kept),

skipped AS (
    SELECT s.kind, s.memory, m.kind || ' ' || m.id, sum(times),
           CAST(total(times * ifnull(s.bytes, m.bytes)) AS INTEGER) AS size, min(call) AS first_call, reason,
           CASE WHEN min(is_spare) THEN 'no copy was needed'
                WHEN s.kind <> 'resident' THEN 'no copy was made'
                WHEN 'needed' IN (SELECT need FROM t_mirror WHERE memory = s.memory) THEN 'a copy was needed'
                WHEN (SELECT min(need = 'not_needed') FROM t_mirror WHERE memory = s.memory) THEN 'no copy was needed'
                ELSE 'no copy was made' END AS known
    FROM skips s LEFT JOIN memory m ON m.id = s.memory
    GROUP BY s.kind, s.memory
    ORDER BY known <> 'a copy was needed', s.kind <> 'elided', size DESC, first_call, s.kind, s.memory)
