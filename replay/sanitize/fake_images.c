#include "replay/sanitize/fake_images.h"

/* A write still uses its value. */
static const char PIXELS[] = "#define read_imagef(...) ((float4)(0.5f))\n"
                             "#define read_imagei(...) ((int4)(1))\n"
                             "#define read_imageui(...) ((uint4)(1))\n"
                             "#define write_imagef(to, at, v) ((v).x == 3 ? mem_fence(0) : (void)0)\n"
                             "#define write_imagei write_imagef\n"
                             "#define write_imageui write_imagef\n";

/* The function that stands for no answer has no body. */
static const char MACROS[] =
    "WITH image AS (SELECT * FROM memory WHERE kind = 'image'), answers(question, answer) AS ("
    " SELECT 'width', width FROM image"
    " UNION SELECT 'height', height FROM image"
    " UNION SELECT 'depth', depth FROM image"
    " UNION SELECT 'array_size', printf('(size_t)%d', iif(image_type GLOB '*1D*', height, depth)) FROM image"
    " UNION SELECT 'dim', printf(iif(image_type GLOB '*3D', '(int4)(%d, %d, %d, 0)', '(int2)(%d, %d)'),"
    "                            width, height, depth) FROM image"
    " UNION SELECT 'channel_order', 'CLK_' || substr(channel_order, 4) FROM image"
    " UNION SELECT 'channel_data_type', 'CLK_' || substr(channel_type, 4) FROM image) "
    "SELECT ? || 'void cltape_no_answer(void);' || group_concat(char(10) || macro, '') || char(10) FROM ("
    " SELECT printf('#define get_image_%s(i) (%s)', question,"
    "               iif(count(*) = 1, answer, printf('cltape_no_answer(), get_image_%s(i)', question))) AS "
    "macro"
    " FROM answers GROUP BY question)";

bool fake_images_are_needed(struct trace *trace) {
    struct database *database = &trace->database;
    return database_integer(database, DATABASE_QUERY(database, "SELECT 1 FROM memory WHERE kind = 'image'"),
                            0);
}

char *fake_images_prelude(struct trace *trace) {
    struct database *database = &trace->database;
    return database_text(database, DATABASE_SQL(database, MACROS, value_text(PIXELS)));
}
