// The data that Python writes into a page. This file is only checked, and is no part of the page.
// A type that has a namesake in render/content has the same fields.

/**
 * @typedef {number[]} Colour red, green and blue, from 0 to 255
 * @typedef {{form: string, numbers: number[], ink: number[]}} Stroke
 * @typedef {{words: string, icon: string, colour: Colour}} Marked
 * @typedef {Marked & {size: number}} LegendEntry
 * @typedef {{name: string, share: number, figure: string, colour: Colour}} Bar
 * @typedef {{words: string, share: number, figure: string, holds: boolean}} HeldClaim
 * @typedef {{series: number, confidence: number, accuracy: number, size: number}} BinPoint
 * @typedef {{note: string, points: BinPoint[], errors: Marked[]}} CalibrationSoFar
 * @typedef {{claim: string, stated: string, posterior: string, true: string}} StatementRow
 * @typedef {{x: number, y: number, w: number, h: number}} Box
 * @typedef {[number, number]} Point
 */

/**
 * @typedef {object} Sentence
 * @property {string} text
 * @property {number[]} robots
 * @property {string} icon
 * @property {Colour} colour
 * @property {boolean} private
 */

/**
 * @typedef {object} Diagnosis
 * @property {string} title
 * @property {string} note
 * @property {string} meaning
 * @property {string} blame
 * @property {boolean | null} miscalibrated
 * @property {string} judgement
 * @property {string} grounds
 * @property {{title: string, bars: Bar[]}[]} figures
 */

/**
 * @typedef {object} PlanRow
 * @property {string[]} labels
 * @property {boolean} won
 * @property {{share: number, wordings: string[]}[]} scores
 * @property {string} spread
 */

/**
 * @typedef {object} VoteTable
 * @property {string} note
 * @property {string} unit
 * @property {{name: string, short: string, heard: boolean}[]} voters
 * @property {PlanRow[]} rows
 * @property {string[]} witnesses
 * @property {string} correction
 */

/**
 * @typedef {object} CallText
 * @property {number} step
 * @property {number} robot
 * @property {string} about
 * @property {string} label
 * @property {string} prompt
 * @property {string} prompt_note
 * @property {string} reasoning
 * @property {string} reply
 * @property {string} reply_size
 * @property {string} problem
 * @property {StatementRow[]} statements
 */

/**
 * @typedef {object} Failure
 * @property {number} step
 * @property {number | null} declared the step at which its plan was made
 * @property {number} robot
 * @property {number | null} item
 * @property {Diagnosis} diagnosis
 * @property {number | null} explained itself, or for a missed deadline the plan that led to it
 */

/**
 * What is the same at one step through any robot's eyes.
 * @typedef {object} Moment
 * @property {number} followed the robot in view, if none is chosen
 * @property {string[]} score
 * @property {Diagnosis} diagnosis
 * @property {number | null} explained the failure that the diagnosis is of
 * @property {CalibrationSoFar} calibration
 * @property {[number, number][]} handovers
 * @property {{robot: number, icon: string, colour: Colour}[]} badges
 */

/**
 * One step through one robot's eyes.
 * @typedef {object} Eyes
 * @property {number} item
 * @property {[number, number]} target the item and the zone of its plan
 * @property {number} dock
 * @property {number[]} legs the first node of each
 * @property {Marked} headline
 * @property {Diagnosis} diagnosis
 * @property {number | null} explained
 * @property {VoteTable | null} vote
 * @property {number | null} call
 * @property {string} state
 * @property {string} task
 * @property {string} plan
 * @property {HeldClaim[]} claims
 * @property {string[]} rules
 * @property {string} certainty
 * @property {string} history
 * @property {boolean[]} endings
 * @property {string} miscalibrated
 */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {Colour} colour
 * @property {boolean} certain
 * @property {string[]} titles one for each of its accounts: every robot has a belief
 * @property {Record<number, [string, string]>} details for the card and the pin, by code
 * @property {LegendEntry[]} legend
 */

/**
 * @typedef {{width: number, bytes: number, blocks: [number, string][]}} PackedTrack
 * @typedef {{fields: [string, unknown[]][], track: PackedTrack}} PackedRecords
 */

/**
 * @typedef {object} EpisodeData
 * @property {string} team
 * @property {string} caption
 * @property {number} first
 * @property {number} last
 * @property {number} width
 * @property {number[]} terrain
 * @property {number[]} cellZones
 * @property {string[]} zones
 * @property {string[]} items
 * @property {number[][]} racks by item and zone
 * @property {boolean[]} strong
 * @property {{cell: number, looks: Marked[]}[]} fixtures
 * @property {Marked[]} questions by item
 * @property {Record<number, string>} places by code
 * @property {Layer[]} layers
 * @property {(Sentence & {step: number})[]} events
 * @property {Failure[]} failures
 * @property {number[]} votes their steps
 * @property {CallText[]} calls
 * @property {number[][]} errors by step
 * @property {{cells: number[], next: number[]}} routes
 * @property {PackedRecords} moments
 * @property {PackedRecords} eyes
 * @property {PackedTrack} robots (robots, 5) as in RobotLooks
 * @property {PackedTrack} chances (accounts, zones, items) percents
 * @property {PackedTrack} accounts (accounts, items, 3) place, mark and detail
 * @property {PackedTrack} fixtureValues (accounts, fixtures)
 */

/**
 * @typedef {object} PageData
 * @property {number} first
 * @property {number} last
 * @property {number} steps of the whole episode
 * @property {number} opensAt
 * @property {number} speed
 * @property {number[]} speeds
 * @property {Record<number, number>} holds seconds to linger at a step
 * @property {number} notable
 * @property {Record<string, Colour>} colours
 * @property {Record<string, number>} terrains
 * @property {Record<string, Stroke[]>} icons
 * @property {Marked[]} reliabilityKeys
 * @property {string} noVote
 * @property {string} noCall
 * @property {EpisodeData[]} episodes
 */
