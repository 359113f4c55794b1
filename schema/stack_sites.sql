-- Makes each stack a site, with the place of its first frame in the user's own code. That is told by what it is not: a
-- library that the system or a package manager installed, or a class of Java's or of a well-known binding.

WITH frames AS (
    SELECT f.stack, f.depth, f.language, s.module, s.function, s.file, s.line,
           ifnull(m.path, '') AS path, ifnull(s.file, '') AS source, ifnull(s.function, '') AS name
    FROM t_frame f JOIN t_site s ON s.address = f.site LEFT JOIN t_module m ON m.base = s.module),

library_paths (pattern) AS (VALUES
    ('/usr/lib*'), ('/lib*'), ('/usr/local/lib*'), ('/usr/include/*'), ('/usr/local/include/*'), ('/usr/share/*'),
    ('*/site-packages/*'), ('*/dist-packages/*'), ('*/lib/python3*'), ('<frozen *'), ('*/include/CL/*'),
    ('*/include/c++/*'), ('*/libopencv_*')),

library_classes (pattern) AS (VALUES
    ('java.*'), ('javax.*'), ('jdk.*'), ('sun.*'), ('com.sun.*'), ('org.jocl.*'), ('org.lwjgl.*'), ('com.jogamp.*'),
    ('com.aparapi.*'), ('*$Proxy*')),

ranked AS (
    SELECT *, CASE WHEN language = 'java' THEN iif(line ISNULL OR EXISTS (SELECT 1 FROM library_classes WHERE name GLOB pattern), 4, 0)
                   WHEN EXISTS (SELECT 1 FROM library_paths WHERE path GLOB pattern OR source GLOB pattern) THEN iif(language = 'native', 4, 3)
                   WHEN language <> 'native' THEN 0 ELSE iif(line, 1, 2) END AS rank
    FROM frames)

-- Beside min(), the other columns are those of its row.
INSERT OR REPLACE INTO t_site
SELECT stack, module, function, file, line FROM (SELECT *, min(rank * 65536 + depth) FROM ranked GROUP BY stack);
