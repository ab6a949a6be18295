"""What the page's parts are built from, beside Dash and its Bootstrap components. It knows no part."""

from dash.development.base_component import Component as Component

from components.framework import dense as dense
from components.framework.actions import Action as Action
from components.framework.dashboard import Dashboard as Dashboard
from components.framework.dense import Children as Children
from components.framework.dense import Node as Node
from components.framework.panels import panel as panel
from components.framework.panels import slot as slot
from components.framework.view import View as View
from components.framework.visit import Visit as Visit
