from .cs224n import (
    ARMS as ARMS,
    EPSILON as EPSILON,
    REDUCED_SIZES as REDUCED_SIZES,
    SUBSET as SUBSET,
    TASK_LABELS as TASK_LABELS,
    TASK_SIZES as TASK_SIZES,
    batch_run as batch_run,
)
from .few_shot_table import FewShot as FewShot
from .guide import GUIDE_SETS as GUIDE_SETS, PER_CLASS as PER_CLASS
from .live import (
    Experiment as Experiment,
    experiment as experiment,
    multitask_experiment as multitask_experiment,
)
from .masked_words import CONTROL_SIZE as CONTROL_SIZE, CURVE_SIZES as CURVE_SIZES
from .masking_record import study_errors as study_errors
from .options import (
    Option as Option,
    best_buy as best_buy,
    by_sample as by_sample,
    options_at as options_at,
    pareto_front as pareto_front,
    tie_tolerance as tie_tolerance,
)
from .plans import (
    MRPC_SIZES as MRPC_SIZES,
    PENALTY as PENALTY,
    PLANS as PLANS,
    SCRATCH_METHODS as SCRATCH_METHODS,
    SENTIMENT_SIZES as SENTIMENT_SIZES,
)
from .protocols import draw as draw
from .published import (
    BANKING77 as BANKING77,
    DEVLIN_MRPC as DEVLIN_MRPC,
    GURURANGAN_TAPT as GURURANGAN_TAPT,
    JIANG_MRPC as JIANG_MRPC,
    KIM_STSB as KIM_STSB,
    REPORT_LOG_SPECTRAL_PRODUCT as REPORT_LOG_SPECTRAL_PRODUCT,
    REPORT_SST5 as REPORT_SST5,
    REPORT_TASKS as REPORT_TASKS,
    THESIS_FROZEN_MASKING as THESIS_FROZEN_MASKING,
    THESIS_MASKING as THESIS_MASKING,
    THESIS_MRPC as THESIS_MRPC,
)
from .record import Record as Record
from .result import Outcomes as Outcomes
from .run import Run as Run
from .simpletran import (
    CNNS as CNNS,
    MEDIUM_SETS as MEDIUM_SETS,
    MR_SIZES as MR_SIZES,
    SMALL_SETS as SMALL_SETS,
    simpletran_run as simpletran_run,
)
from .statistics import (
    Estimate as Estimate,
    accuracy as accuracy,
    average as average,
    estimate as estimate,
    estimate_mean as estimate_mean,
    score as score,
)
from .tables import Table as Table
