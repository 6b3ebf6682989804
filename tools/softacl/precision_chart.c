// A study as SVG: the nodes along x, and two logarithmic panels.
#include "precision.h"

enum { WIDTH = 900, LEFT = 64, RIGHT = 880, PANEL_HEIGHT = 200, HEIGHT = 560 };

#define BLUE "#1c6fc0"
#define RED "#d43f2f"
#define GREEN "#2a9150"

typedef struct panel {
    int top, least_power, most_power; // Values beyond those powers of ten lie on the edge.
} panel;

static const panel magnitudes = {60, -6, 10}, errors = {310, -6, 2};

static double y_of(panel area, double value)
{
    const double power = fmin(fmax(log10(value), area.least_power), area.most_power);
    return area.top +
           PANEL_HEIGHT * (area.most_power - power) / (area.most_power - area.least_power);
}

static void put_text(sa_buffer *svg, const char *text)
{
    char printable[1024];
    for (const char *at = sa_printable(printable, sizeof printable, text); *at; at++) {
        if (strchr("<>&\"'", *at))
            sa_buffer_printf(svg, "&#%d;", *at);
        else if (!strncmp(at, "\xEF\xBF\xBE", 3) ||
                 !strncmp(at, "\xEF\xBF\xBF", 3)) // XML has no such characters.
            at += 2;
        else
            sa_buffer_append(svg, at, 1);
    }
}

static void put_level(sa_buffer *svg, double y, const char *colour)
{
    sa_buffer_printf(svg, "<path d='M%d %.1fH%d' stroke='%s'/>\n", LEFT, y, RIGHT, colour);
}

static void put_panel(sa_buffer *svg, panel area, const char *title, const char *limit_name,
                      double limit)
{
    sa_buffer_printf(svg, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", LEFT, area.top - 12,
                     title);
    for (int power = area.least_power; power <= area.most_power; power += 2) {
        const double y = y_of(area, pow(10, power));
        put_level(svg, y, "#e3e3e3");
        sa_buffer_printf(svg, "<text x='%d' y='%.1f' text-anchor='end'>%s1e%d</text>\n", LEFT - 8,
                         y + 4, power == area.most_power ? "≥ " : "", power);
    }
    put_level(svg, y_of(area, limit), "#333");
    sa_buffer_printf(svg, "<text x='%d' y='%.1f'>%s %g</text>\n", LEFT + 4, y_of(area, limit) - 5,
                     limit_name, limit);
}

static void put_dot(sa_buffer *svg, double x, panel area, double value, const char *colour,
                    const sa_rounded_node *node)
{
    sa_buffer_printf(svg, "<circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'><title>", x,
                     y_of(area, value), colour);
    put_text(svg, node->name);
    sa_buffer_printf(svg, " (");
    put_text(svg, node->op_type);
    sa_buffer_printf(svg, "): %.3g</title></circle>\n", value);
}

static void put_nodes(const cli_study *self, sa_buffer *svg)
{
    size_t count = 0, place = 0;
    for (size_t i = 0; i < self->rounding->node_count; i++)
        count += self->nodes[i].shown;
    for (size_t i = 0; i < self->rounding->node_count; i++) {
        const cli_node_facts *facts = &self->nodes[i];
        const sa_rounded_node *node = &self->rounding->nodes[i];
        if (!facts->shown)
            continue;
        const double x = LEFT + (RIGHT - LEFT) * ((double)place++ + 0.5) / (double)count;
        put_dot(svg, x, magnitudes, facts->largest,
                facts->label == CLI_MASK       ? "#999"
                : facts->label == CLI_OVERFLOW ? RED
                                               : BLUE,
                node);
        put_dot(svg, x, errors, facts->error, RED, node);
        if (self->has_list)
            put_dot(svg, x, errors, facts->error_after, GREEN, node);
    }
    sa_buffer_printf(svg,
                     "<text x='%d' y='%d' text-anchor='middle'>The %zu nodes that compute floats, "
                     "in the order of the graph. Point at one for its name.</text>\n",
                     (LEFT + RIGHT) / 2, HEIGHT - 20, count);
}

void cli_study_write_chart(const cli_study *self, sa_buffer *svg)
{
    sa_buffer_printf(svg,
                     "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' "
                     "font-family='sans-serif' font-size='12'>\n<rect width='100%%' height='100%%' "
                     "fill='white'/>\n<text x='%d' y='22' font-size='15'>",
                     WIDTH, HEIGHT, LEFT);
    put_text(svg, self->session.call->operands[0]);
    sa_buffer_printf(svg, " %s in mode %s</text>\n", cli_study_passes(self) ? "passes" : "fails",
                     self->mode->name);
    put_panel(svg, magnitudes, "Largest magnitude in fp32", "fp16 ends at", SA_HALF_LARGEST);
    put_panel(svg, errors,
              self->has_list ? "Error against fp32, <tspan fill='" RED
                               "'>before</tspan> and <tspan fill='" GREEN "'>after</tspan> the fix"
                             : "Error against fp32",
              "tolerance", self->tolerance);
    put_nodes(self, svg);
    sa_buffer_printf(svg, "</svg>\n");
}
