from .adamw import AdamW as AdamW
from .loop import Loop as Loop
from .schedule import TrainingSettings as TrainingSettings, deal_batches as deal_batches
from .state import Memory as Memory
from .steps import minimise as minimise
