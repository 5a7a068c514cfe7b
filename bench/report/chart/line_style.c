#include "report/chart/line_style.h"

#include "util/intern.h"
#include "util/paths.h"

struct line_style get_palette_line_style(size_t index)
{
    /*
     * From the palettes of Okabe and Ito and of Paul Tol, which suit color-blind readers. The
     * marker varies too, so that no two lines differ by color alone.
     */
    static const char *const colors[] = {"#332288", "#56b4e9", "#882255", "#999933", "#000000",
                                         "#44aa99", "#aa4499", "#777777", "#661100"};
    static const int markers[] = {4, 6, 8, 10, 12, 14, 1, 3};
    return (struct line_style){.colour = colors[index % G_N_ELEMENTS(colors)],
                               .marker = markers[index % G_N_ELEMENTS(markers)],
                               .dash = DASH_SOLID};
}

bool find_policy_line_style(const char *name, struct line_style *style)
{
    static GKeyFile *styles;
    if (!styles) {
        g_autofree char *path = get_data_path("report/line_styles.ini");
        styles = g_key_file_new();
        g_key_file_load_from_file(styles, path, G_KEY_FILE_NONE, nullptr);
    }
    g_autofree char *colour = g_key_file_get_string(styles, name, "colour", nullptr);
    if (!colour)
        return false;
    *style = (struct line_style){.colour = intern_string(colour),
                                 .marker = g_key_file_get_integer(styles, name, "marker", nullptr),
                                 .dash = DASH_SOLID};
    return true;
}

struct line_style line_style_make_variant(struct line_style style)
{
    /*
     * Starting at this gnuplot point type, each even type is an outline, and the next odd type is
     * the same shape filled.
     */
    constexpr int FIRST_FILLABLE_MARKER = 4;
    if (style.marker >= FIRST_FILLABLE_MARKER)
        style.marker ^= 1;
    style.dash = DASH_FIRST_PATTERN;
    return style;
}
