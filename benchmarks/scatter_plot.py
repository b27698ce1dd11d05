"""A log-log plot of the model's cycles against the silicon's, as SVG."""

import math
from collections.abc import Mapping, Sequence

SIDE, MARGIN = 420, 60
COLOURS = ["#999999", "#1f77b4", "#d62728"]


def scatter_plot(series: Mapping[str, Sequence[tuple[float, float]]]) -> str:
    values = [value for points in series.values() for point in points for value in point]
    low, high = math.floor(math.log10(min(values))), math.ceil(math.log10(max(values)))

    def along(value: float) -> float:
        return (math.log10(value) - low) / (high - low) * SIDE

    left, bottom = MARGIN, MARGIN / 3 + SIDE
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for decade in range(low, high + 1):
        at = along(10**decade)
        parts.append(f'<path d="M{left + at:.0f} {bottom} v-{SIDE} M{left} {bottom - at:.0f} h{SIDE}" stroke="#ddd"/>')
        parts.append(f'<text x="{left + at:.0f}" y="{bottom + 16}" text-anchor="middle">1e{decade}</text>')
        parts.append(f'<text x="{left - 6}" y="{bottom - at + 4:.0f}" text-anchor="end">1e{decade}</text>')
    parts.append(f'<path d="M{left} {bottom} l{SIDE} -{SIDE}" stroke="black" stroke-width="0.5"/>')
    parts.append(f'<text x="{left + SIDE / 2}" y="{bottom + 34}" text-anchor="middle">Silicon, cycles</text>')
    parts.append(f'<text transform="translate(16 {bottom - SIDE / 2}) rotate(-90)" text-anchor="middle">Model, cycles</text>')
    for index, (label, points) in enumerate(series.items()):
        parts.append(f'<g fill="{COLOURS[index % len(COLOURS)]}" fill-opacity="0.75">')
        parts.append(f'<text x="{left + 10}" y="{bottom - SIDE + 18 * (index + 1)}">&#9679; {label}</text>')
        parts += [f'<circle cx="{left + along(x):.1f}" cy="{bottom - along(y):.1f}" r="2.5"/>' for x, y in points]
        parts.append("</g>")
    size = SIDE + MARGIN * 4 // 3
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" font-family="sans-serif" '
            'font-size="12">\n' + "\n".join(parts) + "\n</svg>\n")
