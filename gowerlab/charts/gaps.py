"""Where a table's gaps are."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gowerlab.charts.style import (
    ORANGE,
    category_axis,
    figure,
    line_axis,
)
from gowerlab.errors import counted


def gap_pattern(patterns: pd.DataFrame, counts: np.ndarray) -> go.Figure:
    trace = go.Heatmap(
        z=patterns.to_numpy(dtype=int),
        zmin=0,
        zmax=1,
        colorscale=[[0, "rgba(140,140,140,0.15)"], [1, ORANGE]],
        showscale=False,
        xgap=3,
        ygap=3,
        hoverinfo="skip",
    )
    rows = line_axis(counted(count, "row") for count in counts)
    title, columns = "Columns with gaps (orange: missing)", category_axis(patterns.columns)
    return figure([trace], title, "Pattern", 150 + 26 * len(counts), xaxis=columns, yaxis=rows)
