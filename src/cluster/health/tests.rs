//! The verdict for each kind. Each is the one that kstatus gives, or for a Job, Flux's own reader.

use serde_json::Value;

use super::status::{has_rollout, judge};
use crate::change::Key;
use crate::event::Rollout;

/// Each row is an object and its state, as `STATE` or `STATE: REASON`.
#[track_caller]
fn check(group: &str, kind: &str, rows: &[(&str, &str)]) {
    for (fields, expected) in rows {
        let object: Value = serde_yaml::from_str(&format!("{{{fields}}}")).unwrap();
        let state = match judge(&Key::new(group, kind, "shop", "web"), &object) {
            Rollout::Ready => "ready".to_owned(),
            Rollout::Progressing(reason) => format!("progressing: {reason}"),
            Rollout::Stuck(reason) => format!("stuck: {reason}"),
            Rollout::Failed(reason) => format!("failed: {reason}"),
        };
        assert_eq!(state, *expected, "{kind} {fields}");
    }
}

#[test]
fn deployments() {
    check(
        "apps",
        "Deployment",
        &[
            ("metadata: {generation: 1}", "progressing: waiting for its controller"),
            ("metadata: {generation: 2}, status: {observedGeneration: 1}", "progressing: waiting for its controller"),
            ("spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 1}", "progressing: 1 of 2 Pods are updated"),
            ("status: {replicas: 1, updatedReplicas: 1}", "progressing: 0 of 1 Pods are available"),
            ("status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}", "progressing: 0 of 1 Pods are ready"),
            (
                "status: {replicas: 3, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1}",
                "progressing: 2 old Pods are still there",
            ),
            (
                "spec: {replicas: 0}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}",
                "progressing: 1 old Pods are still there",
            ),
            (
                "status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1}",
                "progressing: it is not available yet",
            ),
            (
                "status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1, conditions: [{type: Available, status: 'True'}]}",
                "ready",
            ),
            (
                "spec: {replicas: 0, progressDeadlineSeconds: 600}, status: {conditions: [{type: Available, status: 'True'}]}",
                "progressing: its new ReplicaSet is not available yet",
            ),
            (
                "spec: {replicas: 0, progressDeadlineSeconds: 2147483647}, status: {conditions: [{type: Available, status: 'True'}]}",
                "ready",
            ),
            (
                "spec: {progressDeadlineSeconds: 600}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1, conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]}",
                "ready",
            ),
            (
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1, conditions: [{type: Available, status: 'True'}]}",
                "progressing: it is being deleted",
            ),
            ("spec: {paused: true}", "stuck: it is paused"),
            (
                "spec: {paused: true}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1, conditions: [{type: Available, status: 'True'}]}",
                "ready",
            ),
            ("status: {conditions: [{type: ReplicaFailure, status: 'True', reason: Quota}]}", "stuck: Quota"),
            (
                "status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1, conditions: [{type: Available, status: 'True'}, {type: ReplicaFailure, status: 'True'}]}",
                "ready",
            ),
            (
                "status: {conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}",
                "failed: ProgressDeadlineExceeded",
            ),
        ],
    );
}

#[test]
fn replica_sets() {
    check(
        "apps",
        "ReplicaSet",
        &[
            ("status: {replicas: 1}", "progressing: 0 of 1 Pods are available"),
            ("status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}", "progressing: 0 of 1 Pods are labelled"),
            ("status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, fullyLabeledReplicas: 1}", "ready"),
            ("spec: {replicas: 0}, status: {replicas: 2}", "progressing: 2 old Pods are still there"),
            (
                "spec: {replicas: 0}, status: {conditions: [{type: ReplicaFailure, status: 'True', reason: Quota}]}",
                "stuck: Quota",
            ),
        ],
    );
}

#[test]
fn stateful_sets() {
    check(
        "apps",
        "StatefulSet",
        &[
            (
                "spec: {replicas: 3}, status: {updatedReplicas: 2, updateRevision: b}",
                "progressing: 2 of 3 Pods are updated",
            ),
            (
                "spec: {replicas: 3}, status: {currentReplicas: 3, readyReplicas: 2}",
                "progressing: 2 of 3 Pods are ready",
            ),
            (
                "status: {replicas: 1, readyReplicas: 1, updatedReplicas: 1, currentRevision: a, updateRevision: b}",
                "progressing: its new revision is not the current one yet",
            ),
            (
                "status: {replicas: 1, readyReplicas: 1, currentReplicas: 1, currentRevision: b, updateRevision: b}",
                "ready",
            ),
            ("status: {replicas: 3, readyReplicas: 3, currentReplicas: 3}", "progressing: 2 old Pods are still there"),
            (
                "spec: {updateStrategy: {rollingUpdate: {partition: 0}}}, status: {replicas: 1, readyReplicas: 1}",
                "progressing: 0 of 1 Pods are updated",
            ),
            (
                "spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, status: {replicas: 1, readyReplicas: 1, updateRevision: b}",
                "ready",
            ),
            ("spec: {updateStrategy: {type: OnDelete}}, status: {readyReplicas: 0}", "ready"),
        ],
    );
}

#[test]
fn daemon_sets() {
    check(
        "apps",
        "DaemonSet",
        &[
            ("status: {}", "progressing: waiting for its controller"),
            ("status: {desiredNumberScheduled: 0}", "ready"),
            (
                "status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, numberAvailable: 2}",
                "progressing: 0 of 2 Pods are updated",
            ),
            (
                "status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2}",
                "progressing: 0 of 2 Pods are available",
            ),
            (
                "status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2, numberReady: 2}",
                "ready",
            ),
            (
                "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, numberAvailable: 2}",
                "stuck: its update strategy is OnDelete, so its old Pods stay until they are deleted",
            ),
        ],
    );
}

#[test]
fn jobs() {
    check(
        "batch",
        "Job",
        &[
            ("status: {active: 1, failed: 2}", "progressing: 1 running, 2 failed"),
            ("status: {conditions: [{type: Complete, status: 'True'}]}", "ready"),
            (
                "status: {conditions: [{type: Failed, status: 'True', reason: Limit, message: twice}]}",
                "failed: Limit: twice",
            ),
            ("spec: {suspend: true}", "ready"),
            (
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {active: 1}",
                "progressing: it is being deleted",
            ),
            (
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {conditions: [{type: Complete, status: 'True'}]}",
                "ready",
            ),
            (
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {conditions: [{type: Failed, status: 'True', reason: Limit}]}",
                "failed: Limit",
            ),
        ],
    );
}

#[test]
fn pods() {
    check(
        "",
        "Pod",
        &[
            ("status: {phase: Running}", "progressing: it is not ready"),
            ("status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}", "ready"),
            ("status: {phase: Succeeded}", "ready"),
            ("status: {phase: Failed, reason: Evicted}", "ready"),
            (
                "status: {phase: Running, containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}",
                "failed: it does not stay up",
            ),
            (
                "status: {phase: Pending, initContainerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}",
                "progressing: it is not ready",
            ),
            (
                "metadata: {creationTimestamp: '2020-01-01T00:00:00Z'}, status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}",
                "failed: no node takes it",
            ),
            (
                "metadata: {creationTimestamp: '2999-01-01T00:00:00Z'}, status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}",
                "progressing: it is not ready",
            ),
        ],
    );
}

#[test]
fn claims() {
    check(
        "",
        "PersistentVolumeClaim",
        &[
            ("status: {phase: Pending}", "progressing: it is not bound"),
            ("status: {phase: Bound}", "ready"),
            (
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {phase: Bound}",
                "progressing: it is being deleted",
            ),
        ],
    );
}

#[test]
fn services() {
    check(
        "",
        "Service",
        &[
            ("spec: {type: LoadBalancer}", "progressing: it has no cluster IP"),
            ("spec: {type: LoadBalancer, clusterIP: 10.0.0.1}", "ready"),
            ("spec: {type: ExternalName}", "ready"),
        ],
    );
}

#[test]
fn definitions() {
    check(
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        &[
            (
                "status: {conditions: [{type: Established, status: 'False', reason: Installing}]}",
                "progressing: it is not established",
            ),
            ("status: {conditions: [{type: Established, status: 'True'}]}", "ready"),
            (
                "status: {conditions: [{type: Established, status: 'False', reason: NotAccepted}]}",
                "failed: NotAccepted",
            ),
            (
                "status: {conditions: [{type: NamesAccepted, status: 'False', reason: Taken}, {type: Established, status: 'True'}]}",
                "failed: Taken",
            ),
        ],
    );
}

#[test]
fn custom_resources() {
    check(
        "example.com",
        "Widget",
        &[
            ("status: {}", "ready"),
            ("status: {conditions: [{type: Ready, status: 'True'}]}", "ready"),
            ("status: {conditions: [{type: Ready, status: 'False', reason: Missing}]}", "stuck: Missing"),
            ("status: {conditions: [{type: Ready, status: 'Unknown', reason: Busy}]}", "progressing: Busy"),
            (
                "status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True', reason: Busy}]}",
                "progressing: Busy",
            ),
            (
                "status: {conditions: [{type: Reconciling, status: 'True', reason: Retry}, {type: Ready, status: 'False', reason: Missing}]}",
                "stuck: Missing",
            ),
            (
                "status: {conditions: [{type: Stalled, status: 'True', reason: Invalid}, {type: Reconciling, status: 'True'}]}",
                "failed: Invalid",
            ),
            (
                "status: {conditions: [{type: Reconciling, status: 'True', reason: Busy}, {type: Stalled, status: 'True'}]}",
                "progressing: Busy",
            ),
            ("metadata: {generation: 1}, status: {observedGeneration: 7}", "progressing: waiting for its controller"),
            (
                "metadata: {generation: 2}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}",
                "ready",
            ),
            (
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {conditions: [{type: Ready, status: 'True'}]}",
                "progressing: it is being deleted",
            ),
        ],
    );
}

#[test]
fn a_custom_resource_is_waited_for_whatever_its_group_is_called() {
    let is_waited_for = |group, kind| has_rollout(&Key::new(group, kind, "shop", "web"));
    assert!(is_waited_for("example.com", "Widget") && is_waited_for("gateway.networking.k8s.io", "Gateway"));
    assert!(!is_waited_for("networking.k8s.io", "Ingress") && !is_waited_for("", "Service"));
}
