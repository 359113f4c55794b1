// The data that viewer/page/*.c puts in the page. Times are nanoseconds since the recording started.
// A damaged trace can put a value of any type in a row, so text goes through plain() before it is shown.

/**
 * @template Row
 * @typedef {{rows: Row[], omitted: number}} Rows
 */

/**
 * @typedef {object} Page
 * @property {string} version
 * @property {TraceData[]} traces
 * @property {any[]} notes values that are stored once and named by their index; note 0 is null
 * @property {Answer} [answer]
 * @property {Difference} [difference]
 * @property {{cells: string, width: number, height: number, side: number}} [map] as in difference_map.h
 */

/**
 * @typedef {object} TraceData
 * @property {string} file
 * @property {number} [startUnixNs]
 * @property {string} [signal] that ended the program, if its status is that of one
 * @property {Rows<{name: string, program: number, file?: string, line: number}>} kernels
 * @property {Summary} summary
 * @property {Waste} waste
 * @property {{findings: Rows<Finding>}} lint
 * @property {Rows<{id: number, name?: string, parent_id?: number, compute_units?: number}>} devices
 * @property {Rows<{id: number, device?: number}>} queues
 * @property {Rows<Memory>} memory
 * @property {Rows<Program>} programs
 * @property {{program: number, path?: string, text?: number}[]} sources the text is a note
 * @property {Timeline} timeline
 * @property {Rows<Preview>} previews
 */

/** @typedef {{source_file?: ?string, source_line?: ?number, source_text?: ?string}} SourcePlace */

/**
 * @typedef {SourcePlace & {rule: string, severity: string, message: string, fix: string, count: number,
 *   call: ?number, file: ?string, line: ?number, other_call: ?number,
 *   other_file: ?string, other_line: ?number}} Finding
 */

/**
 * @typedef {SourcePlace & {work_item: number[], name: string, message: ?string, reference: unknown,
 *   tested: unknown, reference_operands: Record<string, unknown>,
 *   tested_operands: Record<string, unknown>}} Parting
 */

/**
 * The JSON of `sanitize`, `explain` or `watch`.
 * @typedef {SourcePlace & {findings?: Finding[], unchecked?: string[], notes?: string[], cut?: boolean,
 *   verdict?: string, cause?: ?string, blame?: ?string, launch?: ?number, kernel?: ?string, message?: string,
 *   fix?: ?string, first_difference?: ?Parting,
 *   experiments?: {change: string, outcome: string, note: ?string}[],
 *   steps?: (SourcePlace & {name: string, value: unknown, operands: Record<string, unknown>})[]}} Answer
 */

/**
 * @typedef {object} Timeline
 * @property {number} kept how many calls `calls` holds
 * @property {number} summarised how many more there are
 * @property {number} end
 * @property {string} calls packed
 * @property {Run[]} runs
 * @property {string} memoryInUse packed: the time since the last change, then the bytes
 */

/**
 * Consecutive calls of a thread, or commands of a queue, that are summarised.
 * @typedef {{thread?: number, queue?: number, count: number, start: number, end: number, busy: number}} Run
 */

/** @typedef {[memory: number, access: number, root: number]} Touch */

/**
 * What many calls have in common.
 * @typedef {object} Shape
 * @property {number} thread
 * @property {string} function
 * @property {string} kind
 * @property {string} [error] what the call returned, if not CL_SUCCESS
 * @property {string} [mark]
 * @property {string} [kernel]
 * @property {number} [program] every launch has one
 * @property {number} [queue]
 * @property {1} [ended]
 * @property {1} [timed]
 * @property {string} [failure] how the command ended, if not well
 * @property {number} [waits]
 * @property {1} [copy]
 * @property {number} [bytes]
 * @property {number} [wasted]
 * @property {number} [elided]
 * @property {string} [verdict]
 * @property {Touch[]} [touches]
 * @property {number[]} [names] the memory that it makes or names, if it touches none
 */

/** @typedef {{function?: string, file?: string, line?: number, module?: string, language?: string}} Frame */

/** @typedef {{json: string, site?: string, stack?: Rows<Frame>}} ArgumentsNote */

/**
 * @typedef {object} CommandNote
 * @property {Rows<{idx: number, name?: string, type?: string, access?: string, value?: string,
 *   memory?: number}>} [arguments]
 * @property {Rows<{kind: string, memory?: number, reason?: string, need: string}>} [skipped]
 * @property {string} [reason] for a copy's verdict
 * @property {string} [proof] that it could be left out
 */

/**
 * @typedef {object} Memory
 * @property {number} id
 * @property {string} [kind]
 * @property {number} [bytes]
 * @property {string} [flags]
 * @property {number} [parent_id]
 * @property {number} [offset]
 * @property {number} [created_by]
 * @property {number} [released_by]
 * @property {string} [channel_order]
 * @property {string} [channel_type]
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [depth]
 * @property {number} [uploaded]
 * @property {number} [downloaded]
 * @property {number} [wasted]
 */

/**
 * @typedef {object} Program
 * @property {number} id
 * @property {number} [call_id]
 * @property {string} [options]
 * @property {string} [log]
 * @property {string} [status]
 * @property {string} [kernels]
 * @property {number} [duration_ns]
 */

/** @typedef {{call: number, memory: number, role: string, offset: number, contents: number}} Preview */

/**
 * A sample for each `step` elements each way, from 0 to 255. An array of structs has only its first elements.
 * @typedef {object} Contents
 * @property {string} type
 * @property {number} width
 * @property {number} height
 * @property {string[]} first the first elements, exactly
 * @property {number} channels the lanes that are sampled
 * @property {number} step
 * @property {1} [skips] only one element in each step was looked at
 * @property {number} [notFinite]
 * @property {string} [low]
 * @property {string} [high]
 * @property {string} [samples] packed: each is the change from the last of its channel
 */

// The rest is the JSON of `cltape summary`, `copies` and `diff`, with its arrays as Rows.

/** @typedef {{call: number, function: string, text?: string, kernel?: string}} Unfinished */

/**
 * @typedef {object} Summary
 * @property {Rows<{use: string, text: string, ns: number}>} time_account
 * @property {Rows<{ns: number, cause_ns: number, text: string, call: ?number, function: ?string,
 *   site: ?string}>} idle
 * @property {?number} checkpoint
 * @property {?string} command
 * @property {?string} host
 * @property {?number} rank
 * @property {?string} options
 * @property {?string} derived
 * @property {?string} device
 * @property {?string} ended
 * @property {?number} exit_status
 * @property {string} ending
 * @property {number} calls
 * @property {number} launches
 * @property {number} wall_ns
 * @property {?number} kernel_ns
 * @property {?number} copy_ns
 * @property {number} copied_bytes
 * @property {?number} wasted_bytes
 * @property {Rows<{first_call: number, count: number, reason: string}>} gaps
 * @property {Rows<Unfinished>} never_returned
 * @property {Rows<Unfinished>} in_flight
 * @property {Rows<{first_call: number, count: number, function: string, status: string}>} errors
 * @property {Rows<{first_call: number, count: number, kind: string, bytes: ?number}>} leaks
 * @property {Rows<{kernel: string, program: ?number, count: number, total_ns: ?number, median_ns: ?number,
 *   p99_ns: ?number}>} kernels
 * @property {Rows<{direction: string, count: number, bytes: number, total_ns: ?number,
 *   bytes_per_second: ?number, wasted_bytes: ?number}>} transfers
 * @property {Rows<{mark: string, wall_ns: number, launches: number, kernel_ns: ?number, copy_ns: ?number,
 *   wasted_bytes: ?number}>} regions
 */

/**
 * @typedef {object} Waste
 * @property {?number} wasted_ns
 * @property {?string} note
 * @property {Rows<{wasted_bytes: number, wasted_ns: ?number, count: number, verdict: string,
 *   direction: string, memory: ?number, first_call: number, reason: ?string, advice: ?string,
 *   site: ?string}>} findings
 * @property {Rows<{wasted_bytes: number, wasted_ns: ?number, count: number, verdict: string,
 *   objects: number, site: ?string, first_call: number}>} by_site
 * @property {Rows<{kind: string, memory: ?number, count: number, bytes: number, first_call: number,
 *   reason: ?string, known: string}>} skipped
 */

/**
 * @typedef {object} FirstDifference
 * @property {string} cause
 * @property {number} call
 * @property {?number} launch
 * @property {?string} kernel
 * @property {?number} memory
 * @property {string} [message]
 * @property {boolean} [in_snapshot]
 * @property {?string} [argument_name]
 * @property {string} [type]
 * @property {number} [count]
 * @property {number} [out_of]
 * @property {?number} [max_absolute_error]
 * @property {?number} [max_ulp_error]
 * @property {{element: number, lane: number, coordinates?: number[], reference: string, tested: string}[]}
 *   [samples]
 */

/** @typedef {{program?: ?number, launches: number, total_ns: ?number}} KernelTime */

/**
 * @typedef {object} Difference
 * @property {string} verdict
 * @property {string} tolerance
 * @property {number} compared
 * @property {number} differing
 * @property {FirstDifference} [first_difference]
 * @property {Rows<string>} reasons
 * @property {Rows<string>} failures
 * @property {Rows<{kernel: string, a: KernelTime, b: KernelTime}>} kernel_times
 * @property {string} kernel_times_note
 * @property {Record<"a" | "b", {call: ?number, text: ?string}>} [parting]
 */

export {};
