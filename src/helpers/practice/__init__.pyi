from . import report as report
from .candidates import DEFAULT_MODEL as DEFAULT_MODEL
from .comparison import Comparison as Comparison, compare as compare, inspect as inspect
from .model import Model as Model, load as load, predict as predict
from .scores import Scorer as Scorer
